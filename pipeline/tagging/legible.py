"""A copy of a text that models can read, which remembers where each character came from."""

import unicodedata
from dataclasses import dataclass

from pipeline.markup import Plain

_VARIATION_SELECTORS = range(0xFE00, 0xFE10)


@dataclass(frozen=True, slots=True)
class Legible:
    """Markup and invisible characters dropped, accents composed, and any spacing made one space.

    flair deletes some of those itself, which would shift its offsets, and a subword tokenizer
    reads a name that holds one as another word.
    """

    text: str
    origins: tuple[tuple[int, int], ...]
    """For each character of `text`, its span in the original."""

    @classmethod
    def of(cls, original: str, start: int, end: int) -> "Legible":
        chars: list[str] = []
        origins: list[tuple[int, int]] = []
        plain = Plain(original[start:end])
        for position, char in enumerate(map(_readable, plain.text)):
            first, last = (start + offset for offset in plain.original_span(position, position + 1))
            if not char or (char == " " and (not chars or chars[-1] == " ")):
                continue
            if chars and unicodedata.combining(char):
                composed = unicodedata.normalize("NFC", chars[-1] + char)
                if len(composed) == 1:
                    chars[-1], origins[-1] = composed, (origins[-1][0], last)
                    continue
            chars.append(char)
            origins.append((first, last))
        text = "".join(chars).rstrip(" ")
        return cls(text, tuple(origins[: len(text)]))

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        return self.origins[start][0], self.origins[end - 1][1]


def _readable(char: str) -> str:
    category = unicodedata.category(char)
    if category == "Cf" or ord(char) in _VARIATION_SELECTORS:
        return ""
    return " " if char.isspace() or category in ("Cc", "Cs") else char
