"""Common words that a tagger takes for names, mostly for a sentence's or a heading's capital."""

from bisect import bisect_left

from pipeline.entities import Entity
from pipeline.matching.casing import is_written_as_name
from pipeline.matching.known_names import known_words
from pipeline.matching.lexicon import is_given_name
from pipeline.matching.passage import Passage
from pipeline.sentences import split_sentences
from pipeline.tokens import Gap, Token

_LEAST_WORDS_OF_TITLE = 4


def without_heading_capitals(
    text: Passage, headings: list[tuple[int, int]], source: Passage
) -> Passage:
    """With the common words of its headings, and of any sentence in Title Case, in lower case."""
    sentences = (_words(text, *span) for span in split_sentences(text.text, text.language))
    titles = [words for words in sentences if _is_title_case(words, source)]
    chars = list(text.text)
    for words in (*titles, *(_words(text, *span) for span in headings)):
        for word in words[1:]:
            if len(word.text.lower()) == word.end - word.start and _is_common(word, source):
                chars[word.start : word.end] = word.text.lower()
    lowered = "".join(chars)
    return text if lowered == text.text else Passage(lowered, text.language)


def _is_title_case(words: list[Token], source: Passage) -> bool:
    content = [w for w in words if w.key.isalpha() and not source.language.is_function_word(w.key)]
    return (
        all(word.is_capitalised for word in content)
        and sum(_is_common(word, source) for word in content) >= _LEAST_WORDS_OF_TITLE
    )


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


def without_common_ending(name: Entity, text: Passage) -> Entity:
    """ "Rolling Stone" for "Rolling Stone magazine"."""
    words = _words(text, name.start, name.end)
    if len(words) < 2 or not words[-2].is_capitalised or words[-1].gap is not Gap.SPACE:
        return name
    if words[-1].is_capitalised or not text.language.is_common_word(words[-1].key):
        return name
    return Entity(text.text[name.start : words[-2].end], name.start, words[-2].end, name.type)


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
