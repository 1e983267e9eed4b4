"""The codes and names of languages, from CLDR."""

import re
import unicodedata
from functools import cache

from babel import Locale
from babel.core import get_global

from pipeline.errors import NehrError

_TAG = re.compile(r"(?P<code>[a-z]{2,3})(?:[-_][a-z\d]{1,8})*")
_NO_LANGUAGE = ("und", "mul", "zxx", "root")
_NAMED_IN = ("en", "fr", "de", "es", "it", "pt", "nl")
"""The languages in which a name is understood. Each takes memory, so not all."""


def language_code(name: str) -> str:
    """The code for a language as a user names it.

    >>> {language_code(name) for name in ("fr", "fr-CA", "fra", "French", "Français")}
    {'fr'}
    """
    wanted = _plain(name)
    if code := _from_tag(wanted):
        return code
    for named_in in _NAMED_IN:
        if code := _codes_by_name(named_in).get(wanted):
            return code
    raise NehrError(f'"{name}" is not a language. Give a code such as en, fr, de or es.')


def english_name(code: str) -> str:
    return Locale("en").languages[code]


def _from_tag(tag: str) -> str | None:
    if tag == "en":  # Spares most studies the loading of CLDR.
        return tag
    found = _TAG.fullmatch(tag)
    if found is None:
        return None
    code = get_global("language_aliases").get(found["code"], found["code"]).partition("_")[0]
    return code if code in _codes() else None


@cache
def _codes() -> frozenset[str]:
    codes = map(str, Locale("en").languages)
    return frozenset(code for code in codes if code.isalpha() and code not in _NO_LANGUAGE)


@cache
def _codes_by_name(named_in: str) -> dict[str, str]:
    names = Locale(named_in).languages.items()
    return {_plain(name): code for code, name in names if code in _codes()}


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.strip().casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
