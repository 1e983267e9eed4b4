"""Every write: one verb a function, one transaction each."""
