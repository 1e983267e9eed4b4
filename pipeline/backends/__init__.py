"""Generators, taggers and NLI: the only importers of torch, transformers and flair."""
