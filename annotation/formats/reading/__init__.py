"""From files as people save them to records. `reader.Reader` is the way in."""
