"""Every quantity of a text, for the rule tagger and the matcher alike."""

from functools import cache

from pipeline.languages import Language
from pipeline.quantities.amounts import (
    VAGUE_TABLES,
    read_amount,
    read_fused_amount,
    read_vague_amount,
)
from pipeline.quantities.dates import date_openers, read_date
from pipeline.quantities.modifiers import with_modifiers
from pipeline.quantities.number_words import is_number_word
from pipeline.quantities.numerals import may_be_in_numeral, numeral_openers, roman_ordinal
from pipeline.quantities.ranges import join_range
from pipeline.quantities.times import read_time, time_openers
from pipeline.quantities.units import unit_table
from pipeline.quantities.values import Quantity
from pipeline.tokens import Span, Tokens


def read_quantities(tokens: Tokens) -> list[Quantity]:
    """In the order of the text, none overlapping."""
    found = _scan(tokens)
    for position in range(1, len(found)):
        found[position - 1 : position + 1] = join_range(tokens, *found[position - 1 : position + 1])
    for position, quantity in enumerate(found):
        first = found[position - 1].span.end if position else 0
        end = found[position + 1].span.first if position + 1 < len(found) else len(tokens)
        found[position] = with_modifiers(tokens, quantity, Span(first, end))
    return found


def _scan(tokens: Tokens) -> list[Quantity]:
    openers, found, end = _openers(tokens), [], 0
    for index, key in enumerate(tokens.keys):
        if index < end or not (key in openers or key[0].isdecimal()):
            continue
        if quantity := _read(tokens, index):
            found.append(quantity)
            end = quantity.span.end
    return found


def _read(tokens: Tokens, index: int) -> Quantity | None:
    if _is_in_code(tokens, index) or _is_plain_article(tokens, index):
        return None
    for read in (read_time, read_date, read_amount, read_fused_amount, read_vague_amount):
        if quantity := read(tokens, index):
            return quantity
    return None


def _is_plain_article(tokens: Tokens, index: int) -> bool:
    """A quick test, since most articles are."""
    language, following = tokens.language, tokens[index + 1].key
    if tokens[index].key not in language.words("indefinite_articles"):
        return False
    is_unit = following in unit_table(language).first_words or following in language.words(
        "hour_marks"
    )
    return not (is_unit or may_be_in_numeral(following, language))


def _is_in_code(tokens: Tokens, index: int) -> bool:
    """The digits of A9, G20 and H1N1 are no number."""
    return tokens.attached(index)[:1].isdecimal() and tokens[index - 1].key.isalpha()


def _openers(tokens: Tokens) -> frozenset[str]:
    """The words of this text with which a quantity can begin."""
    language, listed = tokens.language, _listed_openers(tokens.language)
    if not language.has("unlisted_number_words"):
        return listed
    return listed.union(
        token.key
        for index, token in enumerate(tokens)
        if is_number_word(token.key, language)
        or roman_ordinal(tokens, index)
        or token.key.endswith(_compound_endings(language))
    )


@cache
def _compound_endings(language: Language) -> tuple[str, ...]:
    """Those of dreijährige and Montagabend."""
    parts = language.meanings("parts_of_day") if language.has("compounds") else ()
    return (*language.words("unit_adjectives"), *parts)


@cache
def _listed_openers(language: Language) -> frozenset[str]:
    words = language.words("number_words", "currency_prefixes", "bare_units", *VAGUE_TABLES)
    return words | numeral_openers(language) | date_openers(language) | time_openers(language)
