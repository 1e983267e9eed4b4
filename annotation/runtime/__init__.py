"""What the site runs on: its environment, database, broker, logs and the process for reports."""
