"""One number, in digits or words, with its scale: 12,000, twenty-first, 2.5 million, a third."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto
from functools import cache, lru_cache

from text_to_num import alpha2digit

from pipeline.languages import Language
from pipeline.tokens import Gap, Tokens

_DIGITS = re.compile(r"(?=.{1,24}\Z)\d[\d,]*(?:\.\d+)?")
_SPELLED = re.compile(r"(?P<digits>\d+(?:\.\d+)?)(?P<ordinal>st|nd|rd|th)?")
_MOST_WORDS = 14
ONE, HALF = Decimal(1), Decimal("0.5")


class Form(Enum):
    CARDINAL = auto()
    ORDINAL = auto()
    FRACTION = auto()
    ARTICLE = auto()
    """A or an: the number one only if a unit follows."""


@dataclass(frozen=True, slots=True)
class Numeral:
    value: Decimal
    end: int
    form: Form = Form.CARDINAL


@cache
def numeral_openers(language: Language) -> frozenset[str]:
    """The words with which a numeral can begin."""
    return language.words("number_words") | {
        "a",
        "an",
        "half",
        "quarter",
        "dozen",
        "nil",
        "minus",
        "-",
    }


def may_be_in_numeral(key: str, language: Language) -> bool:
    """A quick test, which spares most callers the reading of a whole text."""
    return key[:1].isdecimal() or key in _numeral_words(language)


@cache
def _numeral_words(language: Language) -> frozenset[str]:
    joints = {"and", "of", "point", "m", "b", *language.words("ordinal_endings")}
    return numeral_openers(language).union(
        joints, language.meanings("scales"), language.meanings("fractions")
    )


def read_numeral(tokens: Tokens, index: int) -> Numeral | None:
    if tokens[index].key in ("-", "minus") and tokens.continuing(index + 1):
        positive = _read_unsigned(tokens, index + 1)
        return positive and replace(positive, value=-positive.value)
    return _read_unsigned(tokens, index)


def scale_of(word: str, language: Language) -> Decimal | None:
    scale = language.meanings("scales").get(word)
    return Decimal(scale) if scale else None


def spelled_number(words: str, language: Language) -> str | None:
    """The digits for a number in words: "21st" for "twenty first"."""
    digits = alpha2digit(words, language.code, 0)
    return digits if _SPELLED.fullmatch(digits) else None


def and_a_half(tokens: Tokens, index: int) -> bool:
    return all(tokens.continuing(index + n) == word for n, word in enumerate(("and", "a", "half")))


def _read_unsigned(tokens: Tokens, index: int) -> Numeral | None:
    numeral = _read_digits(tokens, index) if tokens[index].is_number else _read_words(tokens, index)
    if numeral is None or numeral.form is Form.ORDINAL:
        return numeral
    return _with_scale(tokens, _with_fraction(tokens, numeral))


def _read_digits(tokens: Tokens, index: int) -> Numeral | None:
    if fraction := _written_fraction(tokens, index):
        return fraction
    key = tokens[index].key
    if not _DIGITS.fullmatch(key):
        return None
    value = Decimal(key.replace(",", ""))
    if tokens.attached(index + 1) in tokens.language.words(
        "ordinal_endings"
    ) and _ends_like_ordinal(tokens, index):
        return Numeral(value, index + 2, Form.ORDINAL)
    return Numeral(value, index + 1)


def _ends_like_ordinal(tokens: Tokens, index: int) -> bool:
    """21st is an ordinal; 12st is a weight."""
    digits = tokens[index].key
    return tokens[index + 1].key != "st" or (digits[-1] == "1" and digits[-2:] != "11")


def _written_fraction(tokens: Tokens, index: int) -> Numeral | None:
    """½ or 3/4."""
    above, _, below = tokens[index].key.partition("⁄")
    end = index + 1
    if not below and tokens[end].gap is Gap.SLASH and tokens[end + 1].gap is not Gap.SLASH:
        below, end = tokens[end].key, end + 1
    if len(above) == len(below) == 1 and (above + below).isdecimal() and int(above) < int(below):
        return Numeral(Decimal(above) / Decimal(below), end, Form.FRACTION)
    return None


def _read_words(tokens: Tokens, index: int) -> Numeral | None:
    key = tokens[index].key
    if key in ("a", "an"):
        is_one = tokens.continuing(index + 1) in ("hundred", "thousand", "million", "billion")
        return _read_words(tokens, index + 1) if is_one else Numeral(ONE, index + 1, Form.ARTICLE)
    if key == "half":
        return _read_half(tokens, index)
    if key == "quarter" and tokens.continuing(index + 1) == "of":
        is_period = tokens.preceding(index) not in ("", "the", "nearly", "almost", "about")
        return None if is_period else Numeral(Decimal("0.25"), index + 1, Form.FRACTION)
    if key in ("nil", "dozen"):
        return Numeral(scale_of(key, tokens.language) or Decimal(0), index + 1)
    words = _number_words(tokens, index)
    for length in range(len(words), 0, -1):
        if parsed := _parse_words(" ".join(words[:length]), tokens.language):
            return Numeral(parsed[0], index + length, parsed[1])
    return None


def _read_half(tokens: Tokens, index: int) -> Numeral | None:
    """Not the second half, half-time or a half-brother."""
    following = tokens[index + 1]
    if tokens.preceding(index) in ("first", "second", "1st", "st", "nd", "scrum", "fly", "centre"):
        return None
    if following.key == "time" or (
        following.gap is Gap.HYPHEN
        and following.key not in ("a", "an", "hour", "mile", "century", "million", "dozen")
    ):
        return None
    return Numeral(HALF, index + 1, Form.FRACTION)


def _number_words(tokens: Tokens, index: int) -> list[str]:
    """The run of words at `index` that might be one number."""
    known = tokens.language.words("number_words")
    words: list[str] = []
    word = tokens[index].key
    while len(words) < _MOST_WORDS and (word in known or (words and word in ("and", "point"))):
        words.append(word)
        word = tokens.continuing(index + len(words))
    for position, word in enumerate(words):
        before = words[position - 1]
        # "One hundred and five" is one number; "one hundred and two hundred" is two.
        if word == "and" and (not scale_of(before, tokens.language) or before in words[position:]):
            return words[:position]
    return words


@lru_cache(maxsize=1024)
def _parse_words(words: str, language: Language) -> tuple[Decimal, Form] | None:
    found = _SPELLED.fullmatch(spelled_number(words, language) or "")
    if found is None:
        return None
    return Decimal(found["digits"]), Form.ORDINAL if found["ordinal"] else Form.CARDINAL


def _with_fraction(tokens: Tokens, numeral: Numeral) -> Numeral:
    """Two thirds, two and a half, 2½."""
    end = numeral.end
    if numeral.form is Form.FRACTION:
        return numeral
    if and_a_half(tokens, end):
        return Numeral(numeral.value + HALF, end + 3)
    word = tokens.continuing(end)
    if word[:1].isdecimal() and (fraction := _written_fraction(tokens, end)):
        return Numeral(numeral.value + fraction.value, fraction.end)
    parts = tokens.language.meanings("fractions").get(word)
    if parts is None or not 0 < numeral.value < int(parts) or tokens[end - 1].is_number:
        return numeral
    if numeral.form is Form.ARTICLE and not _names_a_share(tokens, end):
        return numeral
    return Numeral(numeral.value / Decimal(parts), end + 1, Form.FRACTION)


def _names_a_share(tokens: Tokens, index: int) -> bool:
    """ "A third of voters" and "fell by a third" do; "a third goal" doesn't."""
    following = tokens.continuing(index + 1)
    is_verb = following in ("said", "say", "think", "thought")
    return (
        not following
        or is_verb
        or following in tokens.language.words("function_words")
        or bool(scale_of(following, tokens.language))
    )


def _with_scale(tokens: Tokens, numeral: Numeral) -> Numeral:
    if numeral.form is Form.FRACTION:
        numeral = _past_article(tokens, numeral)
    for _ in range(2):  # As in "5 hundred thousand".
        word = tokens.continuing(numeral.end)
        scale = scale_of(word, tokens.language)
        if scale is None or (word == "k" and not tokens.attached(numeral.end)):
            break
        numeral = Numeral(numeral.value * scale, numeral.end + 1)
    return numeral


def _past_article(tokens: Tokens, fraction: Numeral) -> Numeral:
    """Takes in the "of a" of "a quarter of a million", and the "an" of "half an hour"."""
    end = fraction.end + (tokens.continuing(fraction.end) == "of")
    following = tokens.continuing(end + 1)
    if tokens.continuing(end) in ("a", "an") and (
        scale_of(following, tokens.language) or following in tokens.language.words("units")
    ):
        return replace(fraction, end=end + 1)
    return fraction
