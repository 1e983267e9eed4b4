"""Quantities as entities, with the types and spans of OntoNotes."""

from pipeline.entities import Entity
from pipeline.languages import Language
from pipeline.quantities.idle import idle_numbers
from pipeline.quantities.reading import read_quantities
from pipeline.quantities.values import Kind, Link, Quantity
from pipeline.tokens import Gap, Span, Tokens

_TYPES = {
    Kind.NUMBER: "CARDINAL",
    Kind.ORDINAL: "ORDINAL",
    Kind.MONEY: "MONEY",
    Kind.PERCENT: "PERCENT",
    Kind.MEASURE: "QUANTITY",
    Kind.DURATION: "DATE",
    Kind.AGE: "DATE",
    Kind.DATE: "DATE",
    Kind.TIME: "TIME",
}


def find_quantities(text: str, language: Language) -> list[Entity]:
    """The dates, times, sums, percentages, measures, counts and ordinals of a text, in order.

    >>> from pipeline.languages import get_language
    >>> found = find_quantities("More than 400 left on 3 May.", get_language("en"))
    >>> [(entity.text, entity.type) for entity in found]
    [('More than 400', 'CARDINAL'), ('3 May', 'DATE')]
    """
    tokens = Tokens(text, language)
    idle = idle_numbers(tokens)
    entities = []
    for group in _groups(tokens, read_quantities(tokens)):
        span = Span(group[0].span.first, group[-1].span.end)
        if tokens.follows(span.first, "between") and group[-1].link is Link.WORD:
            span = Span(span.first - 1, span.end)
        start, end = tokens.offsets(span)
        if len(group) > 1 or (span.first not in idle and _is_entity(tokens, group[0])):
            entities.append(Entity(text[start:end], start, end, _type(tokens, group[-1])))
    return entities


def _groups(tokens: Tokens, quantities: list[Quantity]) -> list[list[Quantity]]:
    """A range is one entity. A change, "from 5% to 7%", is two."""
    groups: list[list[Quantity]] = []
    for quantity in quantities:
        is_change = quantity.link is Link.WORD and tokens.follows(groups[-1][0].span.first, "from")
        if quantity.link is Link.NONE or is_change:
            groups.append([])
        groups[-1].append(quantity)
    return groups


def _type(tokens: Tokens, quantity: Quantity) -> str:
    if quantity.kind is Kind.DURATION and _is_under_a_day(tokens, quantity):
        return "TIME"
    return _TYPES[quantity.kind]


def _is_under_a_day(tokens: Tokens, duration: Quantity) -> bool:
    units = tuple(tokens.language.words("under_a_day"))
    return any(token.key.startswith(units) for token in tokens.within(duration.span))


def _is_entity(tokens: Tokens, quantity: Quantity) -> bool:
    first, end = quantity.span
    key, before = tokens[first].key, tokens.preceding(first)
    is_article = key in tokens.language.words("indefinite_articles")
    if is_article and quantity.kind is Kind.DURATION and end - first == 2:
        return not _is_rate(tokens, first)
    if quantity.kind not in (Kind.NUMBER, Kind.ORDINAL):
        return True
    if tokens[first].is_number:
        # Not the digits of COVID-19 or 3D.
        in_name = tokens[first].gap is Gap.HYPHEN and tokens[first - 1].is_capitalised
        return not in_name and not tokens.attached(end).isalpha()
    in_name = bool(before) and tokens.is_cased and tokens[first].is_capitalised  # League One.
    is_noun = tokens.language.has("capitalised_nouns") and key in tokens.language.words(
        "vague_amounts", "half"
    )
    return end - first > 1 or is_noun or not in_name


def _is_rate(tokens: Tokens, index: int) -> bool:
    """The "a year" of "£5m a year" and "twice a year" is no length of time."""
    before = tokens.preceding(index)
    if tokens.follows(index, "frequencies", "units"):
        return True
    return any(tokens[index - back].is_number for back in (1, 2)) and (
        bool(before) and before not in tokens.language.words("function_words")
    )
