"""The languages that there are rules for, and which one a text is in."""

from pipeline.errors import NehrError


def language_code(name: str) -> str:
    """The code for a language as a user names it: "fr" for fr, fr-CA, fra or French."""
    code = name.strip().lower().replace("_", "-").partition("-")[0]
    if not (code.isalpha() and len(code) == 2):
        raise NehrError(f'"{name}" is not a language. Give a code such as en, fr, de or es.')
    return code
