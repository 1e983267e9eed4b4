"""A count that the source gives as "twice", as the latest of a run, or as an anniversary."""

from collections.abc import Iterator
from decimal import Decimal

from pipeline.matching.mention import Mention
from pipeline.matching.passage import Passage
from pipeline.quantities.values import Amount, Bound, Kind, Quantity
from pipeline.tokens import Span

_REACH = 5
_MONTHS_IN_YEAR = 12


def multiple(source: Passage, mention: Mention) -> Iterator[Span]:
    """Twice and "two times", each from the other; also "scored two" from "scored twice"."""
    language = source.language
    multiples = language.meanings("multiples")
    if len(mention.keys) == 1 and mention.keys[0] in multiples:
        for stated in source.quantities:
            is_same = _count(stated) == Decimal(multiples[mention.keys[0]])
            if is_same and source.continues_with(stated.span.end, "occasions"):
                yield Span(stated.span.first, stated.span.end + 1)
    for claim in _single_claim(mention):
        counts_occasions = not language.words("occasions").isdisjoint(mention.after[:1])
        verb = mention.before if not language.is_function_word(mention.before) else ""
        for word in (word for word, count in multiples.items() if Decimal(count) == _count(claim)):
            for index in source.positions.get(word, ()):
                is_ratio = source.continues_with(index + 1, "after_ratio")  # Twice as many.
                if not is_ratio and (
                    counts_occasions or (verb and verb == source.preceding(index))
                ):
                    yield Span(index, index + 1)


def streak(source: Passage, mention: Mention) -> Iterator[Span]:
    """The seventh consecutive defeat and seven defeats in a row, each from the other."""
    cues = source.language.words("streak_words")
    for claim in _single_claim(mention):
        if cues.isdisjoint([*mention.keys, *mention.after]):
            continue
        for stated in source.quantities:
            is_other_form = (claim.kind is Kind.ORDINAL) != (stated.kind is Kind.ORDINAL)
            words = source.keys[stated.span.first : stated.span.end]
            words += source.phrase_from(stated.span.end, _REACH)
            if is_other_form and _count(stated) == _count(claim) and not cues.isdisjoint(words):
                yield stated.span


def anniversary(source: Passage, mention: Mention) -> Iterator[Span]:
    """Ten years, from a tenth anniversary. An anniversary doesn't follow from any ten years."""
    for claim in _single_claim(mention):
        for stated in source.quantities if claim.kind is Kind.DURATION else ():
            words = source.phrase_from(stated.span.end, 2)
            is_marked = not source.language.words("anniversaries").isdisjoint(words)
            years = _count(stated) if is_marked and stated.kind is Kind.ORDINAL else None
            if years and Amount(Kind.DURATION, years * _MONTHS_IN_YEAR, "month") in claim.readings:
                yield stated.span


def _single_claim(mention: Mention) -> list[Quantity]:
    claims = mention.claims[0] if mention.claims else []
    return claims if len(claims) == 1 and _count(claims[0]) else []


def _count(quantity: Quantity) -> Decimal | None:
    if quantity.bound is not Bound.NONE:
        return None
    if quantity.kind is Kind.ORDINAL:
        return min(quantity.values)
    return quantity.number if quantity.kind in (Kind.NUMBER, Kind.DURATION) else None
