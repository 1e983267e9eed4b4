"""What is known of single words, all given as token keys."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

from nicknames import NickNamer

from pipeline.languages import Language
from pipeline.quantities.number_words import spelled_number

_WITHOUT_DECOMPOSITION = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "'": ""}
)
_DIMINUTIVE = re.compile(r"([bdmnt])\1(?:y|ie)$")


def is_given_name(key: str) -> bool:
    return bool(_nicknames().nicknames_of(key) or _nicknames().canonicals_of(key))


def is_short_for(short: str, full: str) -> bool:
    """Chris, Dave and Jimmy. Their shape keeps out names in their own right, as Jack for John."""
    is_clipped = len(short) < len(full) and short.endswith("e") and full.startswith(short[:-1])
    is_familiar = short[0] == full[0] and _DIMINUTIVE.search(short) is not None
    is_shortened = len(short) <= len(full) - 2 or is_clipped or is_familiar
    return is_shortened and short in _nicknames().nicknames_of(full)


def with_endings(word: str, endings: Sequence[str]) -> list[str]:
    """The word with its ending, if that is the first of `endings`, replaced by each of the others.

    >>> with_endings("chino", ("-o", "-a", "-os"))
    ['china', 'chinos']
    """
    old, *new = (ending.removeprefix("-") for ending in endings)
    return [word.removesuffix(old) + ending for ending in new] if word.endswith(old) else []


def without_accents(key: str) -> str:
    if key.isascii():
        return key.replace("'", "") or key
    letters = unicodedata.normalize("NFKD", key.translate(_WITHOUT_DECOMPOSITION))
    return "".join(letter for letter in letters if not unicodedata.combining(letter)) or key


@lru_cache(maxsize=20_000)
def standard_form(language: Language, key: str) -> str:
    """One form for St and Saint, One and 1, Centre and Center."""
    key = without_accents(key)
    if key in language.meanings("word_forms"):
        return language.meanings("word_forms")[key]
    if key in language.words("number_words"):
        return spelled_number(key, language) or key
    if language.is_common_word(key):
        for british, american in language.rows("spellings"):
            respelled = re.sub(british, american, key)
            if respelled != key and language.is_common_word(respelled):
                return respelled
    return key


@cache
def _nicknames() -> NickNamer:
    return NickNamer()
