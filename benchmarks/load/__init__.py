"""The site under load, beside Label Studio."""
