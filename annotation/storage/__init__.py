"""Records to tables and back. Nothing else turns one into the other."""
