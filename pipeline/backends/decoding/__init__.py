"""Token ids in, scored token ids out: by the tuned decoder, or by stock `generate`."""
