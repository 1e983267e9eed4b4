"""A package, so that a dependency that installs a stray `tests` can't shadow it."""
