"""The REST API: parse, check access, call an action or a query, serialise."""
