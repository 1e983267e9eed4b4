"""The candidate explorer: why a summary was chosen, and why each entity matched or didn't."""
