"""From a label on each subword token to entities of whole words."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from pipeline.entities import Entity

_WORD = re.compile(
    r"""
    (?:[A-Z]\.)+ [A-Z]\b \.?                                # initials: U.S.
    | [\w\u0300-\u036f]+ (?:['’](?![sS]\b)[\w\u0300-\u036f]+)*  # O'Brien, without a possessive
    | ['’][sS]\b
    | \S
    """,
    re.VERBOSE,
)
_ELIDED = re.compile(r"\w+['’](?=\w{3})")
_LABEL = re.compile(r"(?:(?P<position>[BIESLU])[-_])?(?P<type>.+)", re.DOTALL)
_NO_ENTITY = {"O", "_", "<unk>", "<START>", "<STOP>"}
_OPENING, _CLOSING = {"B", "S", "U"}, {"E", "L", "S", "U"}
_PERSON = {"PER", "PERSON"}
_STRAY = "-–—,;:'\"‘’“”/ "
_DANGLING = re.compile(r" (?:of|in|for|and|the|&)$")


@dataclass(frozen=True, slots=True)
class TokenLabel:
    start: int
    end: int
    label: str


@dataclass(frozen=True, slots=True)
class _Span:
    start: int
    end: int
    type: str
    first: str
    """Its first word's position in an entity, such as B for "begins"."""
    last: str


def entity_types(labels: Iterable[str]) -> frozenset[str]:
    return frozenset(kind for label in labels if (kind := _parse(label)[1]))


def whole_word_entities(text: str, tokens: Sequence[TokenLabel]) -> list[Entity]:
    """Each word takes the label of its first token, in the BIO, IOB1, BIOES or BILOU scheme."""
    spans: list[_Span] = []
    for word in _labelled_words(text, tokens):
        if spans and _continues(text, spans[-1], word):
            # A name's last word says most about its type: Paris Hilton.
            spans[-1] = replace(spans[-1], end=word.end, type=word.type, last=word.last)
        else:
            spans.append(word)
    entities = (_trimmed(text, span) for span in spans)
    return [entity for entity in entities if entity.text and not _is_prefix(text, entity)]


def _labelled_words(text: str, tokens: Sequence[TokenLabel]) -> Iterator[_Span]:
    ends = [token.end for token in tokens]
    for word in _WORD.finditer(text):
        # Where "d'Orléans" is no name, "Orléans" may be one.
        elided = _ELIDED.match(text, word.start(), word.end())
        for start in (word.start(), elided.end()) if elided else (word.start(),):
            index = bisect_right(ends, start)
            if index < len(tokens) and tokens[index].start < word.end():
                position, kind = _parse(tokens[index].label)
                if kind:
                    yield _Span(start, word.end(), kind, position, position)
                    break


def _continues(text: str, span: _Span, word: _Span) -> bool:
    """Taggers often cut one name in two, and an invented name could pass as two real halves."""
    gap = text[span.end : word.start]
    if gap not in ("", " ", "-") or span.last in _CLOSING:
        return False
    if word.first not in _OPENING:
        # Where entities may open with I (IOB1), only a change of type shows that a new one does.
        return word.type == span.type or span.first == "B"
    so_far = text[span.start : word.start]
    is_person = word.type == span.type and word.type in _PERSON
    return is_person and (so_far.endswith("-") or " " not in so_far.rstrip())


def _parse(label: str) -> tuple[str, str]:
    """A label's position in its entity, and the entity's type: both empty outside one."""
    found = None if label in _NO_ENTITY else _LABEL.fullmatch(label)
    return (found["position"] or "", found["type"]) if found else ("", "")


def _trimmed(text: str, span: _Span) -> Entity:
    words = text[span.start : span.end].lstrip(_STRAY).removeprefix(". ")
    start = span.end - len(words)
    words = _DANGLING.sub("", words.rstrip(_STRAY))
    return Entity(words, start, start + len(words), span.type)


def _is_prefix(text: str, entity: Entity) -> bool:
    """The "pro" of "pro-Russian" names nothing."""
    following = text[entity.end : entity.end + 2]
    is_plain_word = entity.text.isalpha() and entity.text.islower()
    return is_plain_word and following[:1] == "-" and following[1:].isupper()
