"""The words around a quantity that belong to it: more than, or so, the past, ago, early."""

from dataclasses import replace

from pipeline.quantities.values import Bound, Kind, Moment, Quantity
from pipeline.tokens import Gap, Span, Tokens, phrase_table


def with_modifiers(tokens: Tokens, quantity: Quantity, room: Span) -> Quantity:
    """Widens `quantity` over its modifiers, within `room`."""
    if quantity.kind is Kind.ORDINAL:
        return quantity
    if quantity.kind in (Kind.DATE, Kind.TIME):
        steps = [
            _direction_after,
            _direction,
            _article,
            _part_of_period,
            _earlier,
            _article,
            _bound_before,
        ]
    else:
        steps = [_bound_after, _bound_before]
    if quantity.kind is Kind.DURATION:
        steps += [_ago, _direction_after, _direction, _article]
    for step in steps:
        wider = step(tokens, quantity)
        if wider and room.first <= wider.span.first and wider.span.end <= room.end:
            quantity = wider
    return quantity


def _before(tokens: Tokens, quantity: Quantity, table: str) -> tuple[Span, str] | None:
    """The span with the table's phrase that precedes the quantity, and that phrase's meaning."""
    first, end = quantity.span
    found = (
        phrase_table(tokens.language, table).ending(tokens, first)
        if tokens.preceding(first)
        else None
    )
    if found is None or tokens.attached(found[0].first):
        return None
    return Span(found[0].first, end), found[1]


def _bound_before(tokens: Tokens, quantity: Quantity) -> Quantity | None:
    found = _before(tokens, quantity, "bounds_before")
    if found is None or tokens[quantity.span.first].gap is Gap.HYPHEN:  # The under-21 team.
        return None
    span, bound = found[0], Bound(found[1])
    language, words = tokens.language, " ".join(tokens.keys[span.first : quantity.span.first])
    is_topic = tokens.preceding(span.first).startswith(tuple(language.words("topics")))
    if is_topic and words in language.words("bounds_of_topics"):
        return None
    if quantity.kind in (Kind.DATE, Kind.TIME):
        is_rough_time = quantity.kind is Kind.TIME and bound is Bound.ABOUT
        return replace(quantity, span=span) if is_rough_time else None
    # "Over three days" may mean "during", and "a row over two embryos" is no bound either.
    is_few = quantity.kind is Kind.NUMBER and quantity.number in range(2, 10)
    if (is_few or quantity.kind is Kind.DURATION) and words in language.words("bounds_of_during"):
        bound = Bound.AT_LEAST
    return replace(quantity, span=span, bound=bound)


def _bound_after(tokens: Tokens, quantity: Quantity) -> Quantity | None:
    first, end = quantity.span
    found = (
        phrase_table(tokens.language, "bounds_after").starting(tokens, end)
        if tokens.continuing(end)
        else None
    )
    return found and replace(quantity, span=Span(first, found[0].end), bound=Bound(found[1]))


def _ago(tokens: Tokens, quantity: Quantity) -> Quantity | None:
    first, end = quantity.span
    if direction := tokens.language.meanings("ago_after").get(tokens.continuing(end)):
        return replace(quantity, span=Span(first, end + 1), qualifier=direction)
    found = _before(tokens, quantity, "ago_before")
    return found and replace(quantity, span=found[0], qualifier=found[1])


def _direction_after(tokens: Tokens, quantity: Quantity) -> Quantity | None:
    """Lundi dernier."""
    first, end = quantity.span
    direction = tokens.language.meanings("directions_after").get(tokens.continuing(end))
    if direction is None or quantity.qualifier:
        return None
    return replace(quantity, span=Span(first, end + 1), qualifier=direction)


def _direction(tokens: Tokens, quantity: Quantity) -> Quantity | None:
    first, end = quantity.span
    word = tokens.preceding(first)
    direction = tokens.language.meanings("directions").get(word)
    is_numbered_date = quantity.kind is not Kind.DURATION and tokens[first].is_number
    if direction is None or is_numbered_date or quantity.qualifier:
        return None
    return replace(quantity, span=Span(first - 1, end), qualifier=direction)


def _part_of_period(tokens: Tokens, quantity: Quantity) -> Quantity | None:
    found = _before(tokens, quantity, "parts_of_periods")
    if found is None or quantity.kind is Kind.TIME:
        return None
    span, part = found
    readings = tuple(
        replace(each, part=part) if isinstance(each, Moment) else each for each in quantity.readings
    )
    return replace(quantity, span=span, readings=readings)


def _earlier(tokens: Tokens, quantity: Quantity) -> Quantity | None:
    """Earlier this month is this month, but not later this month."""
    first, end = quantity.span
    word = tokens.preceding(first)
    if word not in tokens.language.words("earlier"):
        return None
    return replace(quantity, span=Span(first - 1, end), qualifier=f"{quantity.qualifier} {word}")


def _article(tokens: Tokens, quantity: Quantity) -> Quantity | None:
    """ "The past year" and "the 1990s" take their article; "the 2019 final" doesn't."""
    first, end = quantity.span
    if not tokens.follows(first, "definite_articles"):
        return None
    is_period = any(isinstance(each, Moment) and each.period for each in quantity.readings)
    is_modified = tokens[first].key in tokens.language.words("parts_with_article")
    if is_period or is_modified or tokens[first].key in tokens.language.meanings("directions"):
        return replace(quantity, span=Span(first - 1, end))
    return None
