"""Study designs: which summaries and entities people are asked about. Pure: no Django."""
