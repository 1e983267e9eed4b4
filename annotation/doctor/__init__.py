"""The checks of `nehr doctor`. They change no data."""
