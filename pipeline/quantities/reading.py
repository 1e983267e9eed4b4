"""Every quantity of a text, for the rule tagger and the matcher alike."""

from functools import cache

from pipeline.languages import Language
from pipeline.quantities.amounts import VAGUE_OPENERS, read_amount, read_vague_amount
from pipeline.quantities.dates import date_openers, read_date
from pipeline.quantities.modifiers import with_modifiers
from pipeline.quantities.numerals import numeral_openers, scale_of
from pipeline.quantities.ranges import join_range
from pipeline.quantities.times import TIME_OPENERS, read_time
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
    openers, found, end = _openers(tokens.language), [], 0
    for index, key in enumerate(tokens.keys):
        if index < end or not (key in openers or key[0].isdecimal()):
            continue
        if quantity := _read(tokens, index):
            found.append(quantity)
            end = quantity.span.end
    return found


def _read(tokens: Tokens, index: int) -> Quantity | None:
    if tokens[index].key in ("a", "an"):
        following = tokens[index + 1].key
        counts = following in tokens.language.words(
            "units"
        ) or following in tokens.language.meanings("fractions")
        may_count = counts or following == "$" or scale_of(following, tokens.language)
        return read_amount(tokens, index) if may_count else None
    if _is_in_code(tokens, index):
        return None
    for read in (read_time, read_date, read_amount, read_vague_amount):
        if quantity := read(tokens, index):
            return quantity
    return None


def _is_in_code(tokens: Tokens, index: int) -> bool:
    """The digits of A9, G20 and H1N1 are no number."""
    return tokens.attached(index)[:1].isdecimal() and tokens[index - 1].key.isalpha()


@cache
def _openers(language: Language) -> frozenset[str]:
    currencies = language.words("currency_prefixes")
    return (
        numeral_openers(language)
        | date_openers(language)
        | currencies
        | TIME_OPENERS
        | VAGUE_OPENERS
    )
