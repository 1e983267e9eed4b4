"""Sentence boundaries of prose, as offsets."""

import re

from pipeline.languages import Language
from pipeline.markup import PARAGRAPH_END, SENTENCE_TOKEN
from pipeline.tokens import is_ordinal_point

# A possible end of a sentence, or a line break.
_BREAK = re.compile(
    r"""(?<![.!?…])(?P<stop>[.!?…]++(?:["'”’»)\]]|[“‘«](?!\S)|[ \xa0\u202f]»(?!\w))*+)"""
    r"""(?=\s|[A-Z][a-z])|\n|\u2029"""
)
_END_MARKS = re.compile(SENTENCE_TOKEN)
_WORD_BEFORE = re.compile(r"[^\W_]+\Z")
_NEXT = re.compile(r"""\s{0,200}(?P<quote>["'“‘„«»(\[`¿¡]{0,3}(?:(?<=«)\s)?)(?P<word>\w{0,20})""")
_NEW_BLOCK = re.compile(r"[ \t\r]{0,200}(?:\n|[-*•#]+\s|\d{1,2}[.)]\s)")
_LIST_NUMBER = re.compile(r"(?:\A|\n)[ \t]*\d{1,2}\Z")


def split_sentences(text: str, language: Language) -> list[tuple[int, int]]:
    """The start and end of each sentence. Outside them lie only spaces and tokens such as <n>.

    >>> from pipeline.languages import get_language
    >>> split_sentences("Dr. Holm paid $2.5m. She left.", get_language("en"))
    [(0, 20), (21, 30)]
    """
    text = _END_MARKS.sub(lambda mark: PARAGRAPH_END * len(mark[0]), text)
    has_capitals = text != text.lower()
    cuts = [
        found.end()
        for found in _BREAK.finditer(text)
        if (
            _ends_sentence(found, has_capitals, language)
            if found["stop"]
            else _ends_block(found, language)
        )
    ]
    spans = []
    for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True):
        piece = text[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def _ends_sentence(stop: re.Match[str], has_capitals: bool, language: Language) -> bool:
    text = stop.string
    following = _next_word(stop)
    if has_capitals and following[:1].islower():
        return False
    if stop["stop"] != ".":
        return True
    before = text[max(0, stop.start() - 20) : stop.start()]
    if _LIST_NUMBER.search(before) or is_ordinal_point(text, stop.start(), language):
        return False
    found = _WORD_BEFORE.search(before)
    word = found[0].lower() if found else ""
    if word in language.words("leading_abbreviations"):
        return False
    if word in language.words("number_abbreviations"):
        return not following[:1].isdigit()
    if (len(word) == 1 and word.isalpha()) or word in language.words("abbreviations"):
        # "in the U.S. The" ends a sentence; "the U.S. Navy" does not.
        opens = following.istitle() and language.is_function_word(following.lower())
        return opens and len(following) > 1
    return True


def _ends_block(line_break: re.Match[str], language: Language) -> bool:
    """A line break inside a wrapped sentence ends nothing; one after a heading does."""
    text = line_break.string
    if line_break[0] != "\n" or _NEW_BLOCK.match(text, line_break.end()):
        return True
    following = _next_word(line_break)
    return following.istitle() and language.is_function_word(following.lower())


def _next_word(after: re.Match[str]) -> str:
    found = _NEXT.match(after.string, after.end())
    return found["word"] if found else ""
