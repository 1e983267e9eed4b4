"""Words that a tagger takes for names only because a sentence or a heading gives them a capital."""

from bisect import bisect_left

from pipeline.entities import Entity
from pipeline.matching.casing import is_written_as_name
from pipeline.matching.known_names import known_words
from pipeline.matching.lexicon import is_given_name
from pipeline.matching.passage import Passage
from pipeline.tokens import Gap, Token


def without_heading_capitals(
    text: Passage, headings: list[tuple[int, int]], source: Passage
) -> str:
    """A copy of the same length, in which a heading's common words are in lower case."""
    chars = list(text.text)
    for start, end in headings:
        for word in _words(text, start, end)[1:]:
            if len(word.text.lower()) == word.end - word.start and _is_common(word, source):
                chars[word.start : word.end] = word.text.lower()
    return "".join(chars)


def without_common_opener(name: Entity, text: Passage, source: Passage) -> Entity | None:
    """Nothing for "Fog" in "Fog fell", and "Ilse Holm" for "Skipper Ilse Holm"."""
    words = _words(text, name.start, name.end)
    if not words or words[0].gap not in (Gap.STOP, Gap.OTHER) or not _is_common(words[0], source):
        return name
    if _is_named_inside(text, words[0]):
        return name
    if len(words) == 1:
        return None
    is_title = words[0].key in text.language.words("titles", "honorifics")
    if name.type != "PERSON" or len(words) < 3 or is_title:
        return name
    return Entity(text.text[words[1].start : name.end], words[1].start, name.end, name.type)


def _words(text: Passage, start: int, end: int) -> list[Token]:
    first, last = (
        bisect_left(range(len(text)), at, key=lambda n: text[n].start) for at in (start, end)
    )
    return [text[index] for index in range(first, last)]


def _is_named_inside(text: Passage, word: Token) -> bool:
    """A quoted title counts, and so does a word that has its capital elsewhere in the text too."""
    is_quoted = text.text[word.start - 1 : word.start] in set("\"“'‘«(")
    others = (text[index] for index in text.positions[word.key])
    return is_quoted or any(each.is_capitalised and each.gap is Gap.SPACE for each in others)


def _is_common(word: Token, source: Passage) -> bool:
    """Smith and China are words too. They are names unless the source has only the word."""
    language, key = source.language, word.key
    if not (word.text.istitle() and language.is_common_word(key)):
        return False
    if is_written_as_name(source, key):
        return False
    may_be_name = language.is_proper_name(key) or is_given_name(key) or key in known_words(language)
    is_word_there = any(not source[n].is_capitalised for n in source.positions.get(key, ()))
    if not source.is_cased:
        return not (may_be_name or is_word_there)
    return is_word_there or not (may_be_name or key in source.positions)
