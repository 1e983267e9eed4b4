"""Pages: parse, check access, call an action or a query, render."""
