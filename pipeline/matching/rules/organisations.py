"""Other forms of the names of companies and public bodies."""

from collections.abc import Iterator, Sequence
from functools import cache

from pipeline.languages import Language
from pipeline.matching.known_names import is_known_place
from pipeline.matching.mention import Mention
from pipeline.matching.passage import Passage
from pipeline.matching.phrases import find_phrase
from pipeline.tokens import Gap, PhraseTable, Span, Token, Tokens, phrase_table

_NOT_LEGAL_FORMS = ("group", "fc", "party", "company")


def company_suffix(source: Passage, mention: Mention) -> Iterator[Span]:
    words, ours = without_suffixes(mention)
    if (
        not ours
        or is_known_place(words, source.language)
        or source.language.is_function_word(words[-1].key)
    ):
        return
    for span in find_phrase(source, words, source.standard_form):
        if found := _suffix_after(source, span):
            suffix, theirs = found
            # Halden Ltd and Halden Inc are two companies.
            if theirs in ours or theirs in _NOT_LEGAL_FORMS or ours.issubset(_NOT_LEGAL_FORMS):
                yield Span(span.first, suffix.end)
        elif is_whole_name(source, span) and (len(words) > 1 or not is_a_town(source, span)):
            yield span


def word_order(source: Passage, mention: Mention) -> Iterator[Span]:
    if _may_have_namesake(mention):
        return
    orders = list(_reordered(mention.words, source.language))
    country, *body = mention.words
    # The US stays first in US Defense Department.
    if body and is_known_place([country], source.language):
        orders += ([country, *words] for words in _reordered(body, source.language))
    for words in orders:
        for span in find_phrase(source, words, source.standard_form):
            if is_whole_name(source, span):
                yield span


def _may_have_namesake(mention: Mention) -> bool:
    """Leeds University is the University of Leeds, but a state's name may serve two of them."""
    language = mention.language
    if language.words("schools").isdisjoint(mention.keys):
        return False
    others = language.words("schools", "body_joints", "definite_articles")
    place = [word for word in mention.words if word.key not in others]
    is_listed = " ".join(word.key for word in place) in language.words("namesakes")
    return is_listed or is_known_place(place, language)


def descriptor(source: Passage, mention: Mention) -> Iterator[Span]:
    """Glasgow Council for Glasgow City Council, or the other way round."""
    *place, kind = mention.words
    if not place or not source.language.is_institution_word(kind.key):
        return
    descriptors = source.language.words("descriptors")
    if len(place) > 1 and place[-1].key in descriptors:
        yield from find_phrase(source, [*place[:-1], kind], source.standard_form)
        return
    for span in find_phrase(source, place, source.standard_form):
        end = span.end
        while end < span.end + 2 and source.continuing(end) in descriptors:
            end += 1
        if end > span.end and source.standard_form(source.continuing(end)) == source.standard_form(
            kind.key
        ):
            yield Span(span.first, end + 1)


def without_suffixes(mention: Mention) -> tuple[list[Token], set[str]]:
    """The name before its Ltd, Inc or FC, and what those suffixes mean."""
    first, end, suffixes = len(mention.alone) - len(mention.words), len(mention.alone), set()
    while (found := _suffixes(mention.language).ending(mention.alone, end)) and found[
        0
    ].first > first:
        end = found[0].first
        suffixes.add(found[1])
    return mention.words[: end - first], suffixes


def is_whole_name(source: Passage, span: Span) -> bool:
    """Not York University in New York University, nor Halden in Halden Marine."""
    is_followed = source.name_goes_on(span) and source[span.end].key not in source.language.words(
        "titles"
    )
    if is_followed and not _suffix_after(source, span):
        return False
    if not source.name_began_before(span):
        return True
    # "Yesterday Swansea won" has a capital only because the sentence starts.
    before = source[span.first - 1]
    opens_sentence = before.gap is Gap.STOP and not _begins_names(before.key, source.language)
    return (
        opens_sentence or is_known_place([before], source.language) or before.key in ("fc", "afc")
    )


def is_a_town(source: Passage, span: Span) -> bool:
    """As in "lives in Halden"; not "shares in Halden" or "in Halden's win"."""
    return (
        source.follows(span.first, "before_town")
        and not source.preceding(span.first - 1).startswith(
            tuple(source.language.words("before_company"))
        )
        and source[span.end].gap is not Gap.POSSESSIVE
    )


def _begins_names(key: str, language: Language) -> bool:
    is_listed = key in language.words("name_openers") or key in language.words("honorifics")
    return is_listed or not language.is_common_word(key)


def _suffixes(language: Language) -> PhraseTable[str]:
    return phrase_table(language, "company_suffixes")


@cache
def _joints(language: Language) -> list[list[Token]]:
    joints = (joint for row in language.rows("body_joints") for joint in row)
    return [[word._replace(gap=Gap.SPACE) for word in Tokens(joint, language)] for joint in joints]


def _suffix_after(source: Passage, span: Span) -> tuple[Span, str] | None:
    is_near = source.continuing(span.end) or source[span.end].gap is Gap.COMMA
    return _suffixes(source.language).starting(source, span.end) if is_near else None


def _reordered(words: Sequence[Token], language: Language) -> Iterator[list[Token]]:
    """University of Leeds and Leeds University, each from the other."""
    if (
        len(words) > 2
        and language.is_institution_word(words[0].key)
        and words[1].key in language.words("body_joints")
    ):
        has_article = words[2].key in language.words("definite_articles")
        kind, subject = words[0], words[3:] if has_article else words[2:]
        if not subject:
            return
        yield [*subject, kind._replace(gap=Gap.SPACE)]
    elif len(words) > 1 and language.is_institution_word(words[-1].key):
        kind, subject = words[-1], words[:-1]
    else:
        return
    for joint in _joints(language):
        yield [kind, *joint, subject[0]._replace(gap=Gap.SPACE), *subject[1:]]
