"""From records to text, a piece at a time."""
