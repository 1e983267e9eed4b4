"""Is this entity in that source?"""

from pipeline.entities import Entity, Match, MatchKind

RULES: dict[str, str] = {}


class Source:
    def __init__(self, text: str) -> None:
        self.text = text

    def match(self, entity: Entity, summary: str = "") -> Match:
        start = self.text.find(entity.text)
        if start < 0:
            return Match(MatchKind.NONE)
        return Match(MatchKind.EXACT, None, start, start + len(entity.text))
