"""The same name in another case, gender or number, in a language that inflects its names."""

from collections.abc import Iterator, Sequence

from pipeline.languages import Language
from pipeline.matching.lexicon import is_given_name
from pipeline.matching.mention import Mention
from pipeline.matching.passage import Passage
from pipeline.matching.rules.people import untitled
from pipeline.tokens import WITHIN_PHRASE, Gap, Span, Token

_SHORTEST_STEM = 3
_NOUN_REACH = 3


def inflection(source: Passage, mention: Mention) -> Iterator[Span]:
    if not (source.language.has("simplemma") and mention.other_words):
        return
    words = untitled(mention)
    stem = words[0].key[:_SHORTEST_STEM]
    keys = (key for key in source.positions if key.startswith(stem))
    for first in sorted(index for key in keys for index in source.positions[key]):
        span = Span(first, first + len(words))
        found = source.within(span)
        if len(found) < len(words) or any(each.gap not in WITHIN_PHRASE for each in found[1:]):
            continue
        changed = [n for n, word in enumerate(words) if word.key != found[n].key]
        if changed and all(
            _is_genitive(source, span, words[n], first + n)
            or (_may_inflect(mention, words, n) and _share_a_lemma(words[n], found[n], source))
            for n in changed
        ):
            yield span


def _share_a_lemma(ours: Token, theirs: Token, source: Passage) -> bool:
    lemmas = source.language.dictionary.lemmas
    is_named = theirs.is_capitalised and theirs.gap is not Gap.STOP
    is_other = source.is_cased and (not theirs.is_capitalised if ours.is_capitalised else is_named)
    return not (is_other or lemmas(ours.key).isdisjoint(lemmas(theirs.key)))


def _may_inflect(mention: Mention, words: Sequence[Token], position: int) -> bool:
    """The Deutsche of Deutsche Bahn does. Schwarzer and Torres are not Schwarz and Torre."""
    language, word = mention.language, words[position]
    if not word.is_capitalised:
        return not mention.is_typed_person
    if mention.is_typed_person or is_given_name(words[0].key):
        return False
    is_adjective = position < len(words) - 1 and language.is_common_word(word.key)
    return language.has("capitalised_nouns") and (is_adjective or mention.follows_the)


def _is_genitive(source: Passage, name: Span, ours: Token, index: int) -> bool:
    """Whether one word is the other's genitive. Peters and Andreas are names of their own."""
    language, theirs = source.language, source[index]
    short, long = sorted((ours.key, theirs.key), key=len)
    is_name = theirs.is_capitalised or not source.is_cased
    if not (is_name and len(short) >= _SHORTEST_STEM and _adds_genitive(short, long, language)):
        return False
    if long in language.words("names_like_genitives"):
        return False
    is_listed = short.capitalize() in language.dictionary.lemmas(long)
    if is_given_name(short):
        is_before_noun = source.continuing(index + 1) and source[index + 1].is_capitalised
        if long == theirs.key:
            return bool(is_before_noun) and language.is_proper_name(source[index + 1].key)
        return is_listed and name.end - name.first == 1
    return long == ours.key or is_listed or _stands_as_genitive(source, name)


def _adds_genitive(short: str, long: str, language: Language) -> bool:
    return long.startswith(short) and long[len(short) :] in language.words("genitive_endings")


def _stands_as_genitive(source: Passage, name: Span) -> bool:
    """As in "Kohls neue Regierung" and "die Rede Kohls"; not "Herr Ahrens sagte"."""
    language, first = source.language, name.first
    if source.follows(first, "honorifics") or is_given_name(source[name.end - 1].key):
        return False
    if source.follows(first, "before_genitive") or not source.is_cased:
        return True
    for index in range(name.end, name.end + _NOUN_REACH):
        key = source.continuing(index)
        if not key or language.is_function_word(key):
            break
        if source[index].is_capitalised:
            return True
    is_after_noun = bool(source.preceding(first)) and source[first - 1].is_capitalised
    has_article = source.follows(
        first - 1, "definite_articles", "indefinite_articles", "contractions"
    )
    is_apposition = source.follows(first, "titles", "common_nouns")  # Die Firma Siemens.
    return is_after_noun and has_article and not is_apposition
