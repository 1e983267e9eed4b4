"""What is known of single words, all given as token keys."""

import gzip
import re
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files

from nicknames import NickNamer

from pipeline.quantities.numerals import spelled_number
from pipeline.tables import read_meanings, read_words

_WITHOUT_DECOMPOSITION = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "'": ""}
)
_DIMINUTIVE = re.compile(r"([bdmnt])\1(?:y|ie)$")
_AMERICAN_SPELLINGS = (
    (re.compile(r"is(?=ation|e[drs]?$|ing$)"), "iz"),
    (re.compile(r"(?<=\w{3})our"), "or"),
    (re.compile(r"(?<=[tb])re(?=s?$)"), "er"),
    (re.compile(r"ence(?=s?$)"), "ense"),
    (re.compile(r"mme(?=s?$)"), "m"),
)


def is_common_word(key: str) -> bool:
    return key in _dictionary("common_words")


def is_proper_name(key: str) -> bool:
    return key in _dictionary("proper_names")


def is_function_word(key: str) -> bool:
    return key in read_words("function_words")


def is_institution_word(key: str) -> bool:
    """Council, court, minister: a word that means the same with or without its capital."""
    return key in read_words("institution_words") or key[:-1] in read_words("institution_words")


def is_given_name(key: str) -> bool:
    return bool(_nicknames().nicknames_of(key) or _nicknames().canonicals_of(key))


def is_short_for(short: str, full: str) -> bool:
    """Chris, Dave and Jimmy. Their shape keeps out names in their own right, as Jack for John."""
    is_clipped = len(short) < len(full) and short.endswith("e") and full.startswith(short[:-1])
    is_familiar = short[0] == full[0] and _DIMINUTIVE.search(short) is not None
    is_shortened = len(short) <= len(full) - 2 or is_clipped or is_familiar
    return is_shortened and short in _nicknames().nicknames_of(full)


def without_accents(key: str) -> str:
    if key.isascii():
        return key.replace("'", "") or key
    letters = unicodedata.normalize("NFKD", key.translate(_WITHOUT_DECOMPOSITION))
    return "".join(letter for letter in letters if not unicodedata.combining(letter)) or key


@lru_cache(maxsize=20_000)
def standard_form(key: str) -> str:
    """One form for St and Saint, One and 1, Centre and Center."""
    key = without_accents(key)
    if key in read_meanings("word_forms"):
        return read_meanings("word_forms")[key]
    if key in read_words("number_words"):
        return spelled_number(key) or key
    if is_common_word(key):
        for british, american in _AMERICAN_SPELLINGS:
            respelled = british.sub(american, key)
            if respelled != key and is_common_word(respelled):
                return respelled
    return key


@cache
def _dictionary(name: str) -> frozenset[str]:
    packed = (files("pipeline") / "data" / f"{name}.txt.gz").read_bytes()
    return frozenset(gzip.decompress(packed).decode().split())


@cache
def _nicknames() -> NickNamer:
    return NickNamer()
