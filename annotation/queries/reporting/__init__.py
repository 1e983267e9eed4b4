"""What the report is computed from, and what stands behind its cells."""
