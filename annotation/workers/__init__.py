"""The processes and threads that get jobs done."""
