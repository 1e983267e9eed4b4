"""The one in-memory form of a study, and the rules that need no database."""
