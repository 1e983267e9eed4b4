"""Reads the NEHR_* variables and the state folder that the settings are made from."""

import os
import secrets
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url

from pipeline.errors import NehrError
from pipeline.home import home_path

# Without these, a query to a host that has vanished would wait for two hours.
_PATIENCE = {
    "connect_timeout": 10,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 9,
    "tcp_user_timeout": 60_000,
}


def create_home() -> Path:
    home = home_path()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise NehrError(_unusable(home, error)) from None
    return home


def secret_key(home: Path) -> str:
    """NEHR_SECRET_KEY, or a key made once and kept where only its owner can read it."""
    if key := os.environ.get("NEHR_SECRET_KEY"):
        return key
    path = home / "secret_key"
    try:
        if not path.exists():
            _write_once(path, secrets.token_urlsafe(50))
        return path.read_text().strip()
    except OSError as error:
        raise NehrError(_unusable(home, error)) from None


def positive_number(name: str, default: float) -> float:
    text = os.environ.get(name) or str(default)
    try:
        if 0 < float(text) < float("inf"):
            return float(text)
    except ValueError:
        pass
    raise NehrError(f'{name} is "{text}", but must be a number above 0.')


def site_url() -> str:
    url = os.environ.get("NEHR_URL", "").rstrip("/")
    parts = urlsplit(url)
    if url and (parts.scheme not in ("http", "https") or not parts.hostname or parts.path):
        raise NehrError(f'NEHR_URL is "{url}", but must look like https://nehr.example.org.')
    return url


def database(home: Path) -> dj_database_url.DBConfig:
    config: dj_database_url.DBConfig = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": str(home / "nehr.sqlite3"),
    }
    if url := os.environ.get("NEHR_DATABASE_URL"):
        # The URL may hold a password, so no message repeats it.
        problem = "NEHR_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE."
        if not url.startswith(("postgres://", "postgresql://", "sqlite://")):
            raise NehrError(problem)
        try:
            config = dj_database_url.parse(url)
        except ValueError:
            raise NehrError(problem) from None
    if config["ENGINE"].endswith("sqlite3"):
        config["OPTIONS"] = {
            # A deferred transaction that later writes fails at once instead of waiting its turn.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        }
    else:
        config["OPTIONS"] = {**_PATIENCE, **config.get("OPTIONS", {})}
    config["CONN_MAX_AGE"] = 600
    config["CONN_HEALTH_CHECKS"] = True
    return config


def _write_once(path: Path, text: str) -> None:
    from filelock import FileLock

    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
                draft.write(text)
            Path(draft.name).replace(path)


def _unusable(home: Path, error: OSError) -> str:
    return f"{home}: {error.strerror}. Set NEHR_HOME to a folder that you can write to."
