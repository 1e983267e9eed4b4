"""A river, mountain or airport with the word for its kind, where the source has the bare name."""

from collections.abc import Iterable, Iterator

from pipeline.matching.known_names import is_known_place
from pipeline.matching.mention import Mention
from pipeline.matching.passage import Passage
from pipeline.matching.phrases import find_phrase
from pipeline.matching.rules.organisations import is_whole_name
from pipeline.tokens import Gap, Span, Token

_REACH = 12


def landform(source: Passage, mention: Mention) -> Iterator[Span]:
    """A town, hotel or person may have the same name, so the source must show which it means."""
    words = mention.words
    if len(words) < 2:
        return
    first, last = words[0], words[-1]
    if source.standard_form(first.key) == "mount" and not is_known_place(
        words[1:], source.language
    ):
        yield from _shown_to_be("mount", source, _whole(source, words[1:]))
    elif first.key in source.language.words("river"):
        yield from _river(source, words[1:], first)
    elif last.key in source.language.words("river"):
        yield from _river(source, words[:-1], last)
    elif len(words) == 2 and source.language.meanings("landforms").get(first.key) == last.key:
        yield from _after_the(source, [first])
    elif last.key in source.language.words("landform_groups"):
        stem = words[-2].key.removesuffix("s")
        plural = f"{stem[:-1]}ies" if stem.endswith("ky") else f"{stem}s"  # The Rockies.
        yield from _after_the(source, [*words[:-2], words[-2]._replace(key=plural)])


def facility(source: Passage, mention: Mention) -> Iterator[Span]:
    """Heathrow Airport, from "flights from Heathrow"; not from "lives near Heathrow"."""
    *name, kind = mention.words
    cues = {
        word
        for each, *words in source.language.rows("facility_words")
        if each == kind.key
        for word in words
    }
    if not (name and cues) or is_known_place(name, source.language):
        return
    for span in _whole(source, name):
        if not cues.isdisjoint(_around(source, span)):
            yield span


def _around(source: Passage, span: Span) -> list[str]:
    return source.keys[max(span.first - _REACH, 0) : span.end + _REACH]


def _river(source: Passage, name: list[Token], river: Token) -> Iterator[Span]:
    yield from _whole(source, [*name, river._replace(gap=Gap.SPACE)])
    yield from _whole(source, [river, name[0]._replace(gap=Gap.SPACE), *name[1:]])
    if name[0].key not in source.language.meanings("landforms"):
        yield from _shown_to_be("river", source, _after_the(source, name))


def _whole(source: Passage, name: list[Token]) -> Iterator[Span]:
    found = find_phrase(source, name, source.standard_form)
    return (span for span in found if is_whole_name(source, span))


def _after_the(source: Passage, name: list[Token]) -> Iterator[Span]:
    """As in "on the Colorado"; not "in Colorado" or "the Colorado governor"."""
    for span in _whole(source, name):
        after = source.continuing(span.end)
        if source.follows(span.first, "definite_articles") and (
            not after or source.language.is_function_word(after)
        ):
            yield span


def _shown_to_be(kind: str, source: Passage, places: Iterable[Span]) -> Iterator[Span]:
    for span in places:
        if kind in map(source.language.meanings("landform_words").get, _around(source, span)):
            yield span
