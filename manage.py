#!/usr/bin/env python
"""The `nehr` command, from a checkout."""

from annotation.cli import main

if __name__ == "__main__":
    main()
