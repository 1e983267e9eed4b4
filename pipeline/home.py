"""The folder that holds a site's state and its operator's presets."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home_path() -> Path:
    """Asking doesn't create it."""
    named = os.environ.get("NEHR_HOME")
    return Path(named or user_data_path("nehr", appauthor=False)).expanduser().resolve()
