"""A town and the word for its people, where that word is regular and no table lists it."""

from collections.abc import Iterator

from pipeline.languages import Language
from pipeline.matching.known_names import demonym_forms, known_words
from pipeline.matching.lexicon import is_given_name, with_endings, without_accents
from pipeline.matching.mention import Mention
from pipeline.matching.passage import Passage
from pipeline.tokens import Span

_SHORTEST_TOWN = 4
_PLACE_TYPES = ("GPE", "LOC")


def town_demonym(source: Passage, mention: Mention) -> Iterator[Span]:
    language, (word, *rest) = source.language, mention.words
    if rest or mention.is_typed_person or not language.rows("town_endings"):
        return
    # Lyonnais has a capital only as a noun, and Toledano only as a surname.
    may_be_demonym = (
        not word.is_capitalised or mention.follows_the or language.has("capitalised_nouns")
    )
    is_word = language.is_common_word(word.key) and mention.type not in _PLACE_TYPES
    may_be_town = word.is_capitalised and not is_word
    stem = without_accents(word.key)[: _SHORTEST_TOWN - 1]
    for key, places in source.positions.items():
        if not without_accents(key).startswith(stem):
            continue
        if may_be_demonym and _is_demonym_of(word.key, key, language):
            yield from (Span(n, n + 1) for n in places if _stands_as_town(source, n))
        elif may_be_town and _is_demonym_of(key, word.key, language):
            yield from (Span(n, n + 1) for n in places if _stands_as_demonym(source, n))


def _is_demonym_of(word: str, town: str, language: Language) -> bool:
    if len(town) < _SHORTEST_TOWN or is_given_name(town) or word in known_words(language):
        return False
    towns = {town, *map(town.removesuffix, language.words("genitive_endings"))}
    rows = language.rows("town_endings")
    demonyms = (form for each in towns for row in rows for form in with_endings(each, row))
    forms = (form for each in demonyms for form in (each, *demonym_forms(each, language)))
    return without_accents(word) in map(without_accents, forms)


def _stands_as_town(source: Passage, index: int) -> bool:
    language, token = source.language, source[index]
    if source.follows(index, "honorifics") or (source.is_cased and not token.is_capitalised):
        return False
    is_word = language.has("capitalised_nouns") or language.is_common_word(token.key)
    is_alone = not source.name_began_before(Span(index, index + 1))
    is_genitive = token.key.endswith(tuple(language.words("genitive_endings")))
    return source.follows(index, "before_name") or (is_alone and (is_genitive or not is_word))


def _stands_as_demonym(source: Passage, index: int) -> bool:
    """As in "der Kölner Dom" and "les Lyonnais"; not "Konrad Adenauer"."""
    if not source[index].is_capitalised or source.follows(index, "definite_articles"):
        return True
    if source.name_began_before(Span(index, index + 1)):
        return False
    is_before_noun = bool(source.continuing(index + 1)) and source[index + 1].is_capitalised
    return source.language.has("capitalised_nouns") and is_before_noun
