"""Support against people's labels, its weights and its speed."""
