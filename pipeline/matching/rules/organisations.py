"""Other forms of the names of companies, public bodies and clubs."""

from collections.abc import Iterator, Sequence

from pipeline.matching.known_names import known_names
from pipeline.matching.lexicon import is_function_word, is_institution_word, standard_form
from pipeline.matching.mention import Mention
from pipeline.matching.passage import Passage
from pipeline.matching.phrases import find_phrase
from pipeline.tables import read_meanings, read_words
from pipeline.tokens import Gap, Span, Token, Tokens

_JOINTS = [
    [word._replace(gap=Gap.SPACE) for word in Tokens(joint)]
    for joint in ("of", "for", "of the", "for the")
]
_BEFORE_TOWN = ("in", "near", "around", "outside", "across")


def company_suffix(source: Passage, mention: Mention) -> Iterator[Span]:
    words, suffixes = list(mention.words), set()
    while len(words) > 1 and (suffix := _suffix(words[-1].key)):
        suffixes.add(suffix)
        del words[-1]
    if len(words) > 1 and words[-1].key in ("&", "and"):
        del words[-1]
    if not suffixes or _is_place(words) or is_function_word(words[-1].key):
        return
    for span in find_phrase(source, words, standard_form):
        theirs = source[span.end]
        has_suffix = _suffix(theirs.key) and (
            source.continuing(span.end) or theirs.gap is Gap.COMMA
        )
        if has_suffix and (theirs.is_capitalised or _suffix(theirs.key) in suffixes):
            # Halden Ltd and Halden Inc are two companies.
            if not _legal_forms({_suffix(theirs.key)}) or not _legal_forms(suffixes):
                yield Span(span.first, span.end + 1)
            elif _suffix(theirs.key) in suffixes:
                yield Span(span.first, span.end + 1)
        elif _is_whole_name(source, span) and source.preceding(span.first) not in _BEFORE_TOWN:
            yield span


def word_order(source: Passage, mention: Mention) -> Iterator[Span]:
    for words in _reordered(mention.words):
        for span in find_phrase(source, words, standard_form):
            # Two words can sit inside another name: York University in New York University.
            if _is_whole_name(source, span):
                yield span


def descriptor(source: Passage, mention: Mention) -> Iterator[Span]:
    """Glasgow Council for Glasgow City Council, or the other way round."""
    *place, kind = mention.words
    if not place or not is_institution_word(kind.key):
        return
    descriptors = read_words("descriptors")
    if len(place) > 1 and place[-1].key in descriptors:
        yield from find_phrase(source, [*place[:-1], kind], standard_form)
        return
    for span in find_phrase(source, place, standard_form):
        end = span.end
        while end < span.end + 2 and source.continuing(end) in descriptors:
            end += 1
        if end > span.end and standard_form(source.continuing(end)) == standard_form(kind.key):
            yield Span(span.first, end + 1)


def club(source: Passage, mention: Mention) -> Iterator[Span]:
    words = [word for word in mention.words if _suffix(word.key) != "fc"]
    if len(words) < 2 or read_words("sport_words").isdisjoint(source.positions):
        return
    if words[-1].key in read_words("club_suffixes"):
        short = words[:-1]
    elif words[0].key in read_words("club_prefixes"):
        short = words[1:]
    else:
        return
    if _is_place(short) or (mention.is_typed_person and words[-1].key not in ("city", "united")):
        return
    places = list(find_phrase(source, short, standard_form))
    if not any(_names_a_club(source, span) for span in places):
        for span in places:
            if _is_whole_name(source, span) and source.preceding(span.first) not in _BEFORE_TOWN:
                yield span


def _names_a_club(source: Passage, span: Span) -> bool:
    """The entity's own full name would have matched already, so this is a rival's."""
    after, before = span.end, span.first - 1
    return any(
        key in read_words(table) and (source[index].is_capitalised or not source.is_cased)
        for key, index, table in (
            (source.continuing(after), after, "club_suffixes"),
            (source.preceding(span.first), before, "club_prefixes"),
        )
    )


def _suffix(key: str) -> str:
    return read_meanings("company_suffixes").get(key, "")


def _legal_forms(suffixes: set[str]) -> set[str]:
    return suffixes - {"group", "fc", "party", "company"}


def _is_place(words: Sequence[Token]) -> bool:
    """Mexico City is not Mexico's club, nor is China Inc China."""
    text = Tokens(" ".join(word.text for word in words))
    found = known_names().starting(text, 0)
    return found is not None and found[1].is_place and found[0].end == len(text)


def _is_whole_name(source: Passage, span: Span) -> bool:
    after, before = source.continuing(span.end), source[span.first - 1]
    if source.name_goes_on(span) and not (_suffix(after) or after in read_words("titles")):
        return False
    if not source.name_began_before(span):
        return True
    # "Yesterday Swansea won" has a capital only because the sentence starts.
    opens_sentence = before.gap is Gap.STOP and before.key not in read_words("name_openers")
    return opens_sentence or _is_place([before]) or _suffix(before.key) == "fc"


def _reordered(words: Sequence[Token]) -> Iterator[list[Token]]:
    """University of Leeds and Leeds University, each from the other."""
    if len(words) > 2 and is_institution_word(words[0].key) and words[1].key in ("of", "for"):
        kind, subject = words[0], words[3:] if words[2].key == "the" else words[2:]
        yield [*subject, kind._replace(gap=Gap.SPACE)]
    elif len(words) > 1 and is_institution_word(words[-1].key):
        kind, subject = words[-1], words[:-1]
    else:
        return
    for joint in _JOINTS if subject else ():
        yield [kind, *joint, subject[0]._replace(gap=Gap.SPACE), *subject[1:]]
