"""The values of numbers in words, by text2num, with each language's corrections to it."""

import re
from decimal import Decimal
from functools import lru_cache

from text_to_num import alpha2digit

from pipeline.languages import Language

_SPELLED = re.compile(r"(?P<digits>\d+(?:[.,]\d+)?)(?P<ordinal>[^\d\s]+)?")
_ROMAN = re.compile(r"(?P<tens>X{0,3})(?P<units>IX|IV|V?I{0,3})")
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")


def is_number_word(key: str, language: Language) -> bool:
    """No list could hold "zweihundertfünfzig", so most languages leave it to text2num."""
    if key in language.words("number_words"):
        return True
    return language.has("unlisted_number_words") and _is_read_as_number(key, language)


def spelled_number(words: str, language: Language) -> str | None:
    """The digits for a number in words: "21st" for "twenty first"."""
    forms = language.meanings("number_forms")
    digits = alpha2digit(
        " ".join(forms.get(word, word) for word in words.split()), language.code, 0
    )
    return digits if _SPELLED.fullmatch(digits) else None


@lru_cache(maxsize=1024)
def parse_number(words: str, language: Language) -> tuple[Decimal, bool] | None:
    """Its value, and whether it is an ordinal."""
    for ending in language.words("half_endings"):  # Zweieinhalb.
        if words.endswith(ending) and (whole := parse_number(words[: -len(ending)], language)):
            return whole[0] + Decimal("0.5"), False
    found = _SPELLED.fullmatch(spelled_number(words, language) or "")
    return found and (Decimal(found["digits"].replace(",", ".")), bool(found["ordinal"]))


def roman_value(letters: str) -> int | None:
    """Up to XXXIX, which is enough for centuries and monarchs."""
    found = _ROMAN.fullmatch(letters) if letters else None
    return 10 * len(found["tens"]) + _ROMAN_UNITS.index(found["units"]) if found else None


@lru_cache(maxsize=20_000)
def _is_read_as_number(key: str, language: Language) -> bool:
    if not key.isalpha() or key in language.words("not_numbers"):
        return False
    parse = parse_number.__wrapped__  # Most words of a text would only crowd its cache.
    number = parse(key, language)
    if number is None or not language.has("plural_numbers"):
        return number is not None
    # text2num also reads plurals, which count nothing: unos, premiers, neufs.
    singulars = (key[: -len(end)] for end in ("s", "es") if key.endswith(end))
    is_plural = number in (parse(singular, language) for singular in singulars)
    return not is_plural or (number[0] >= 100 and not number[1])
