"""The tuned decoder for the BART family. It needs only a model's weights and config."""
