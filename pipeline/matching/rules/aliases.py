"""Other names of a country or a well-known body, and the words for a place's people."""

from collections.abc import Iterator
from functools import cache

from pipeline.languages import Language
from pipeline.matching.known_names import KnownName, known_names, known_words
from pipeline.matching.lexicon import is_given_name
from pipeline.matching.mention import Mention
from pipeline.matching.passage import Passage
from pipeline.matching.phrases import find_phrase, is_common_use
from pipeline.tokens import Gap, Span, Token, Tokens


def known_acronym(source: Passage, mention: Mention) -> Iterator[Span]:
    for span, ours, theirs in _same_referent(source, mention):
        short, full = (ours, theirs) if ours.is_acronym else (theirs, ours)
        is_spelled_out = " " in full.name and short.name[0] in full.name
        if short.is_acronym and is_spelled_out and not full.is_demonym:
            yield span


def alias(source: Passage, mention: Mention) -> Iterator[Span]:
    for span, ours, theirs in _same_referent(source, mention):
        if not (ours.is_demonym or theirs.is_demonym):
            yield span


def demonym(source: Passage, mention: Mention) -> Iterator[Span]:
    for span, ours, theirs in _same_referent(source, mention):
        is_language = theirs.is_demonym and _is_a_language(source, span)
        if (ours.is_demonym or theirs.is_demonym) and not is_language:
            yield span
    yield from _regular_demonym(source, mention)


def _is_a_language(source: Passage, span: Span) -> bool:
    cues = source.language.meanings("language_words")
    before, after = source.preceding(span.first), source.continuing(span.end)
    stands_alone = not after or source.language.is_function_word(after)  # Not "studied French law".
    is_object = cues.get(before) == "before" or source.follows(span.first, "before_language")
    key = source[span.end - 1].key
    is_plural = key.endswith("s") and key[:-1] in known_words(source.language)
    return not is_plural and (cues.get(after) == "after" or (is_object and stands_alone))


def _regular_demonym(source: Passage, mention: Mention) -> Iterator[Span]:
    """Cumbria and Cumbrian, for the places that no table lists."""
    *rest, last = mention.words
    place = last.key.removesuffix("s").removesuffix("n")
    if not place.endswith("ia") or mention.is_typed_person or is_given_name(place):
        return
    if place not in known_words(source.language):
        other = f"{place}n" if last.key == place else place
        yield from find_phrase(source, [*rest, last._replace(key=other)])


def _same_referent(
    source: Passage, mention: Mention
) -> Iterator[tuple[Span, KnownName, KnownName]]:
    """A known name may be the entity or a part of it: UN in UN Security Council."""
    alone = mention.alone
    skipped = len(alone) - len(mention.words)
    for part, ours in known_names_in(alone):
        if mention.is_typed_person and ours.is_place and is_given_name(alone[part.first].key):
            continue
        before, after = alone.within(Span(skipped, part.first)), list(alone)[part.end :]
        # One name may take an article where the other has none: de la ONU, de Naciones Unidas.
        if before and before[-1].key in source.language.words("definite_articles"):
            del before[-1]
        places = [each for each in known_names_in(source) if each[1].referent == ours.referent]
        redefined = {theirs for found, theirs in places if _is_defined(source, found, theirs)}
        for found, theirs in places:
            if theirs in redefined or _is_a_person(source, found):
                continue
            has_article = bool(before) and source.follows(found.first, "definite_articles")
            span = Span(found.first - has_article - len(before), found.end + len(after))
            is_beside = _stand_at(source, span.first, before) and _stand_at(
                source, found.end, after
            )
            if is_beside and all(token.gap is not Gap.STOP for token in source.within(span)[1:]):
                yield span, ours, theirs


def _stand_at(source: Passage, first: int, words: list[Token]) -> bool:
    return all(
        source.standard_form(source[first + n].key) == source.standard_form(word.key)
        for n, word in enumerate(words)
    )


def _is_defined(source: Passage, span: Span, known: KnownName) -> bool:
    """After "England Cricket Board (ECB)", the letters mean that and no bank."""
    before, acronym = source[span.first - 1], source[span.first]
    is_bracketed = source.before(span.first).strip() == "("
    return known.is_acronym and is_bracketed and before.key[:1] == acronym.key[-1]


def _is_a_person(source: Passage, span: Span) -> bool:
    """Michael Jordan and Mr French are no evidence for a country."""
    before = source.preceding(span.first)
    is_first_name = is_given_name(before) and before not in source.language.words("name_openers")
    if source.name_began_before(span) and (
        is_first_name or before in source.language.words("honorifics")
    ):
        return not source[span.first].text.isupper()
    return is_given_name(source[span.first].key) and source.name_goes_on(span)


@cache
def _words_of(known: KnownName, language: Language) -> list[Token]:
    return list(Tokens(known.name, language))


def known_names_in(text: Passage) -> list[tuple[Span, KnownName]]:
    return text.derived(_scan)


def _scan(text: Passage) -> list[tuple[Span, KnownName]]:
    """The longest name wins, so that South Sudan is not Sudan."""
    table, found, end = known_names(text.language), [], 0
    for index, key in enumerate(text.keys):
        if index >= end and key in table.first_words and (hit := table.starting(text, index)):
            span, known = hit
            end = span.end
            is_placed = not known.needs_town or len(text) == 1 or _follows_town(text, span)
            if is_placed and not is_common_use(text, span, _words_of(known, text.language)):
                found.append(hit)
    return found


def _follows_town(text: Passage, span: Span) -> bool:
    token = text[span.first]
    is_set_off = token.gap is Gap.COMMA and text.text[token.end : token.end + 1] != " "
    return is_set_off and token.is_capitalised and text.is_name_word(span.first - 1)
