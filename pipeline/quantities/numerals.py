"""One number, in digits or words, with its scale: 12,000, twenty-first, 2.5 million, a third."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto
from functools import cache

from pipeline.languages import Language
from pipeline.quantities.number_words import is_number_word, parse_number, roman_value
from pipeline.quantities.units import is_unit
from pipeline.tokens import Gap, Tokens, phrase_table

_DIGITS = re.compile(r"(?=.{1,24}\Z)\d[\d,]*(?:\.\d+)?")
_ROMAN_ORDINAL = re.compile(r"(?P<roman>[IVX]+)(?P<ending>[^A-Z]+)")
_THREE_AFTER_COMMA = re.compile(r"[1-9]\d{0,2},\d{3}")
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
    is_rough: bool = False
    """As "une trentaine" is."""


@cache
def numeral_openers(language: Language) -> frozenset[str]:
    """The words, besides number words, with which a numeral can begin."""
    words = language.words("indefinite_articles", "half", "half_of_unit", "minus") | {"-"}
    return words.union(*map(language.meanings, ("bare_numbers", "bare_fractions", "rough_numbers")))


def may_be_in_numeral(key: str, language: Language) -> bool:
    """A quick test, which spares most callers the reading of a whole text."""
    return key[:1].isdecimal() or key in _numeral_words(language) or is_number_word(key, language)


@cache
def _numeral_words(language: Language) -> frozenset[str]:
    joints = language.words("and", "of", "point", "ordinal_endings")
    tables = ("scales", "letter_scales", "fractions")
    return numeral_openers(language).union(joints, *map(language.meanings, tables))


def read_numeral(tokens: Tokens, index: int) -> Numeral | None:
    key = tokens[index].key
    if (key == "-" or key in tokens.language.words("minus")) and tokens.continuing(index + 1):
        positive = _read_unsigned(tokens, index + 1)
        return positive and replace(positive, value=-positive.value)
    return _read_unsigned(tokens, index)


def scale_of(word: str, language: Language) -> Decimal | None:
    scale = language.meanings("scales").get(word)
    return Decimal(scale) if scale else None


def and_a_half(tokens: Tokens, index: int) -> int | None:
    """Where those words end, if they stand at `index`."""
    is_near = tokens.continuing(index)
    found = phrase_table(tokens.language, "and_a_half").starting(tokens, index) if is_near else None
    return found[0].end if found else None


def roman_ordinal(tokens: Tokens, index: int) -> int | None:
    """The value of XXe, in a language that writes ordinals so."""
    found = _ROMAN_ORDINAL.fullmatch(tokens[index].text)
    if found and tokens[index].key[found.end("roman") :] in tokens.language.words("roman_endings"):
        return roman_value(found["roman"])
    return None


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
    if _has_thousands_comma(tokens, index):
        value = Decimal(key.replace(".", ""))
    if tokens.attached(index + 1) in tokens.language.words(
        "ordinal_endings"
    ) and _ends_like_ordinal(tokens, index):
        return Numeral(value, index + 2, Form.ORDINAL)
    return Numeral(value, index + 1)


def _has_thousands_comma(tokens: Tokens, index: int) -> bool:
    """Mexico writes 12,500 personas. Before a unit or a scale, the comma may be Spain's."""
    language, text, word = tokens.language, tokens[index].text, tokens.continuing(index + 1)
    if not (language.has("thousands_comma") and _THREE_AFTER_COMMA.fullmatch(text)):
        return False
    is_plural = word.endswith(tuple(language.words("plural_endings")))
    is_counted = is_plural and not (is_unit(word, language) or scale_of(word, language))
    return is_counted or text.endswith("000")


def _ends_like_ordinal(tokens: Tokens, index: int) -> bool:
    """21st is an ordinal; 12st is a weight."""
    digits = tokens[index].key
    return not tokens.continues_with(index + 1, "endings_of_first") or (
        digits[-1] == "1" and digits[-2:] != "11"
    )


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
    language, key = tokens.language, tokens[index].key
    if key in language.words("indefinite_articles"):
        return _read_article(tokens, index)
    if key in language.words("half", "half_of_unit"):
        return _read_half(tokens, index)
    if (parts := language.meanings("bare_fractions").get(key)) and tokens.continues_with(
        index + 1, "of"
    ):
        is_share = not tokens.preceding(index) or tokens.follows(index, "before_bare_fraction")
        return Numeral(ONE / int(parts), index + 1, Form.FRACTION) if is_share else None
    if value := language.meanings("bare_numbers").get(key):
        return Numeral(Decimal(value), index + 1)
    if value := language.meanings("rough_numbers").get(key):
        # Not "en quarantaine".
        counts = tokens.follows(index, "indefinite_articles") or len(tokens) == 1
        is_number = counts or tokens.continues_with(index + 1, "of")
        return Numeral(Decimal(value), index + 1, is_rough=True) if is_number else None
    if named := phrase_table(language, "named_fractions").starting(tokens, index):
        return Numeral(ONE / int(named[1]), named[0].end, Form.FRACTION)
    if roman := roman_ordinal(tokens, index):
        return Numeral(Decimal(roman), index + 1, Form.ORDINAL)
    if key in language.words("vague_amounts") or _is_another_word(tokens, index):
        return None
    words = _number_words(tokens, index)
    for length in range(len(words), 0, -1):
        if parsed := parse_number(" ".join(words[:length]), language):
            value_found, is_ordinal = parsed
            return Numeral(
                value_found, index + length, Form.ORDINAL if is_ordinal else Form.CARDINAL
            )
    return None


def _read_article(tokens: Tokens, index: int) -> Numeral | None:
    """That of "a hundred and five" and "une demi-heure" adds nothing to the number."""
    language, following = tokens.language, tokens.continuing(index + 1)
    is_scale = scale_of(following, language) and is_number_word(following, language)
    is_half = following in language.words("half_of_unit")
    if is_scale or is_half or following in language.meanings("rough_numbers"):
        return _read_words(tokens, index + 1)
    return Numeral(ONE, index + 1, Form.ARTICLE)


def _is_another_word(tokens: Tokens, index: int) -> bool:
    """The "neuf" of "un pont neuf" counts nothing, unlike that of "neuf ponts"."""
    language, following = tokens.language, tokens.continuing(index + 1)
    if tokens[index].key not in language.words("ambiguous_numbers") or len(tokens) == 1:
        return False
    goes_on = tokens.continues_with(index + 1, "after_ambiguous_number")
    is_counting = goes_on or (following and not language.is_function_word(following))
    return not (is_counting or tokens.follows(index, "before_ambiguous_number"))


def _read_half(tokens: Tokens, index: int) -> Numeral | None:
    """Not the second half, half-time or a half-brother."""
    language, following = tokens.language, tokens[index + 1]
    if tokens[index].key in language.words("half_of_unit"):
        word = tokens.continuing(index + 1)
        is_half = bool(scale_of(word, language)) or is_unit(word, language)
    elif following.gap is Gap.HYPHEN:
        is_half = following.key in language.words("hyphenated_to_half")
    else:
        is_half = following.key not in language.words("after_other_half")
    if not is_half or tokens.follows(index, "before_other_half"):
        return None
    return Numeral(HALF, index + 1, Form.FRACTION)


def _number_words(tokens: Tokens, index: int) -> list[str]:
    """The run of words at `index` that might be one number."""
    language = tokens.language
    words: list[str] = []
    joints, articles = language.words("and", "point"), language.words("indefinite_articles")
    word = tokens[index].key
    while len(words) < _MOST_WORDS and (
        is_number_word(word, language) or (words and word in joints)
    ):
        is_joined = not words or words[-1] in joints or tokens[index + len(words)].gap is Gap.HYPHEN
        # Not the article of "deux millions un an après".
        if word in articles and not (is_joined or words[-1] in language.words("before_one")):
            break
        words.append(word)
        word = tokens.continuing(index + len(words))
    for position, word in enumerate(words):
        before = words[position - 1]
        may_join = scale_of(before, language) or language.has("and_after_tens")
        # "One hundred and five" is one number; "one hundred and two hundred" is two.
        if word in language.words("and") and (not may_join or before in words[position:]):
            return words[:position]
    return words


def _with_fraction(tokens: Tokens, numeral: Numeral) -> Numeral:
    """Two thirds, two and a half, 2½."""
    language, end = tokens.language, numeral.end
    if numeral.form is Form.FRACTION or scale_of(tokens[end - 1].key, language):
        return numeral
    if half_end := and_a_half(tokens, end):
        return Numeral(numeral.value + HALF, half_end)
    word = tokens.continuing(end)
    if word[:1].isdecimal() and (fraction := _written_fraction(tokens, end)):
        return Numeral(numeral.value + fraction.value, fraction.end)
    parts = language.meanings("fractions").get(word)
    if parts is None or not 0 < numeral.value < int(parts) or tokens[end - 1].is_number:
        return numeral
    if numeral.form is Form.ARTICLE and not _names_a_share(tokens, end):
        return numeral
    return Numeral(numeral.value / Decimal(parts), end + 1, Form.FRACTION)


def _names_a_share(tokens: Tokens, index: int) -> bool:
    """ "A third of voters" and "fell by a third" do; "a third goal" doesn't."""
    following = tokens.continuing(index + 1)
    return (
        not following
        or tokens[index].key in tokens.language.words("sure_fractions")
        or tokens.continues_with(index + 1, "function_words", "after_share")
        or bool(scale_of(following, tokens.language))
    )


def _with_scale(tokens: Tokens, numeral: Numeral) -> Numeral:
    if numeral.form is Form.FRACTION:
        numeral = _past_article(tokens, numeral)
    for _ in range(2):  # As in "5 hundred thousand".
        end = numeral.end + (numeral.is_rough and tokens.continues_with(numeral.end, "of"))
        word = tokens.continuing(end)
        scale = scale_of(word, tokens.language)
        is_apart = len(word) == 1 and not (tokens.attached(end) or tokens.attached(end + 1) == "€")
        if scale is None or is_apart:
            break
        numeral = Numeral(numeral.value * scale, end + 1, is_rough=numeral.is_rough)
    scale = scale_of(tokens[numeral.end - 1].key, tokens.language)
    if scale and (half_end := and_a_half(tokens, numeral.end)):
        return Numeral(numeral.value + scale * HALF, half_end)
    return numeral


def _past_article(tokens: Tokens, fraction: Numeral) -> Numeral:
    """Takes in the "of a" of "a quarter of a million", and the "an" of "half an hour"."""
    language = tokens.language
    end = fraction.end + tokens.continues_with(fraction.end, "of")
    if tokens.continues_with(end, "indefinite_articles"):
        end += 1
    elif not language.has("of_before_unit"):  # Un quart d'heure.
        return fraction
    following = tokens.continuing(end)
    is_counted = scale_of(following, language) or is_unit(following, language)
    return replace(fraction, end=end) if is_counted else fraction
