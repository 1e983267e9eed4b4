"""A name with a slip in one of its words. Two real names that look alike are not a slip."""

import re
from collections.abc import Iterator

from rapidfuzz import process
from rapidfuzz.distance import OSA

from pipeline.entities import TERM_TYPE
from pipeline.languages import Language
from pipeline.matching.known_names import known_words
from pipeline.matching.lexicon import (
    is_given_name,
    without_accents,
)
from pipeline.matching.mention import Mention
from pipeline.matching.passage import Passage
from pipeline.matching.phrases import find_phrase
from pipeline.matching.rules.people import untitled
from pipeline.tokens import Span, Token

_SAME_SOUND = (
    (re.compile("^mac"), "mc"),
    (re.compile("ph|v"), "f"),
    (re.compile("th"), "t"),
    (re.compile("c?k|ch?"), "k"),
    (re.compile("y|ie$|ey$"), "i"),
    (re.compile("(?<=[aeiou])h(?![aeiou])"), ""),
    (re.compile(r"(.)\1"), r"\1"),
)
_MOST_TRIED = 20
# One changed letter turns many a name into another, above all a place's: Hereford, Hertford.
_SHORTEST_SWAP = {"PERSON": 7, "PER": 7, "GPE": 9, "LOC": 9}
_FEMININE_ENDINGS = ("a", "e", "la", "le", "na", "ne")


def misspelling(source: Passage, mention: Mention) -> Iterator[Span]:
    if mention.type == TERM_TYPE:  # Two drugs may differ by a letter.
        return
    words = untitled(mention)
    shortest_swap = _SHORTEST_SWAP.get(mention.type, 8)
    for position, word in enumerate(words):
        # A word that the source has elsewhere is someone else's name, not a slip.
        if not _can_be_misspelled(word) or word.key in source.positions:
            continue
        is_anchored = any(len(other.key) > 2 for other in words if other is not word)
        may_be_first_name = position < len(words) - 1 or len(mention.words) == 1
        for key, _, _ in process.extract(
            word.key, source.name_words, scorer=OSA.distance, score_cutoff=2, limit=_MOST_TRIED
        ):
            if _is_slip(word.key, key, is_anchored, shortest_swap, source.language) and not (
                may_be_first_name and _differ_in_gender(word.key, key)
            ):
                corrected = [*words[:position], word._replace(key=key), *words[position + 1 :]]
                yield from find_phrase(source, corrected, without_accents)


def _can_be_misspelled(word: Token) -> bool:
    is_acronym = word.text.isupper() and len(word.key) < 7
    return word.key.replace("'", "").isalpha() and len(word.key) > 2 and not is_acronym


def _is_slip(
    one: str, other: str, is_anchored: bool, shortest_swap: int, language: Language
) -> bool:
    """`is_anchored`: the name has other words, and they agree."""
    forms = [{key, without_accents(key)} for key in (one, other)]
    known = sum(any(_is_known(key, language) for key in each) for each in forms)
    common = sum(any(map(language.is_common_word, each)) for each in forms)
    one, other = without_accents(one), without_accents(other)
    if {one, other} <= known_words(language) or common > is_anchored:
        return False
    if _sound(one) == _sound(other):  # Stephen and Steven, Philip and Phillip.
        return is_anchored or (known < 2 and len(one) > 4)
    if known == 2 or one[0] != other[0] or f"{one}s" == other or f"{other}s" == one:
        return False
    shorter = min(len(one), len(other))
    if OSA.distance(one, other) > 1:
        return is_anchored and shorter >= 10
    if is_anchored:
        return max(len(one), len(other)) >= 5
    is_swap = len(one) == len(other) and sorted(one) != sorted(other)
    return shorter >= (shortest_swap if is_swap else 6)


def _is_known(key: str, language: Language) -> bool:
    return (
        language.is_common_word(key)
        or language.is_proper_name(key)
        or is_given_name(key)
        or key in known_words(language)
    )


def _sound(key: str) -> str:
    for letters, sound in _SAME_SOUND:
        key = letters.sub(sound, key)
    return key


def _differ_in_gender(one: str, other: str) -> bool:
    """Daniel and Daniela, Mario and Maria."""
    short, long = sorted((one, other), key=len)
    if long.startswith(short) and long[len(short) :] in _FEMININE_ENDINGS:
        return True
    return one[:-1] == other[:-1] and {one[-1], other[-1]} == {"a", "o"}
