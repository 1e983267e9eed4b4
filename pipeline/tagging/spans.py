"""From a label on each subword token to entities of whole words."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pipeline.entities import Entity

# A word keeps its inner apostrophe (O'Brien), but not a possessive's.
_WORD = re.compile(r"[\w\u0300-\u036f]+(?:['’](?![sS]\b)[\w\u0300-\u036f]+)*|['’][sS]\b|\S")
_LABEL = re.compile(r"(?:(?P<position>[BIESLU])[-_])?(?P<type>.+)", re.DOTALL)
_NO_ENTITY = {"O", "_", "<unk>", "<START>", "<STOP>"}
_STRAY = "-–—,;:'\"‘’“”/ "


@dataclass(frozen=True, slots=True)
class TokenLabel:
    start: int
    end: int
    label: str


def entity_types(labels: Iterable[str]) -> frozenset[str]:
    return frozenset(kind for label in labels if (kind := _parse(label)[1]))


def whole_word_entities(text: str, tokens: Sequence[TokenLabel]) -> list[Entity]:
    """Each word takes the label of its first token, in the BIO, BIOES or BILOU scheme."""
    ends = [token.end for token in tokens]
    spans: list[tuple[int, int, str]] = []
    open_type = ""
    for word in _WORD.finditer(text):
        index = bisect_right(ends, word.start())
        covered = index < len(tokens) and tokens[index].start < word.end()
        position, kind = _parse(tokens[index].label) if covered else ("", "")
        if kind and kind == open_type and position not in ("B", "S", "U"):
            spans[-1] = (spans[-1][0], word.end(), kind)
        elif kind:
            spans.append((word.start(), word.end(), kind))
        open_type = "" if position in ("E", "S", "L", "U") else kind
    return [entity for span in spans if (entity := _trimmed(text, *span)).text]


def _parse(label: str) -> tuple[str, str]:
    """A label's position in its entity, and the entity's type: both empty outside one."""
    found = None if label in _NO_ENTITY else _LABEL.fullmatch(label)
    return (found["position"] or "", found["type"]) if found else ("", "")


def _trimmed(text: str, start: int, end: int, kind: str) -> Entity:
    start = end - len(text[start:end].lstrip(_STRAY))
    end = start + len(text[start:end].rstrip(_STRAY))
    return Entity(text[start:end], start, end, kind)
