"""Names whose parts stand apart in the source, where nothing shows them to belong to two."""

from bisect import bisect_right
from collections.abc import Iterator

from pipeline.matching.known_names import is_known_place
from pipeline.matching.lexicon import is_given_name, without_accents
from pipeline.matching.mention import Mention
from pipeline.matching.passage import Passage
from pipeline.matching.phrases import find_phrase
from pipeline.matching.rules.aliases import known_names_in
from pipeline.matching.rules.organisations import is_whole_name
from pipeline.matching.rules.people import untitled
from pipeline.sentences import split_sentences
from pipeline.tokens import Span

_KIN_REACH = 3


def name_in_parts(source: Passage, mention: Mention) -> Iterator[Span]:
    """Ilse Holm, where the source has an Ilse with no surname and a Holm with no first name."""
    name = untitled(mention)
    if len(name) < 2 or not (mention.may_be_person and source.is_cased):
        return
    if any(word.key not in source.language.words("name_particles") for word in name[1:-1]):
        return
    firsts = list(find_phrase(source, name[:1], without_accents))
    surnames = list(find_phrase(source, name[1:], without_accents))
    if not (firsts and surnames):
        return
    # An editor's brackets, as in "Sam [Holm]", settle it.
    surname_ends = {span.first: span.end for span in surnames}
    for first, end in firsts:
        if end in surname_ends and source.before(end).strip(" ]") in ("", "["):
            yield Span(first, surname_ends[end])
            return
    if (
        all(is_whole_name(source, span) and not _is_another(source, span) for span in firsts)
        and all(_has_no_first_name(source, span) for span in surnames)
        and (is_given_name(name[0].key) or any(_is_spoken(source, span) for span in firsts[:5]))
        and not is_known_place(name[:1], source.language)
        and not is_known_place(name[1:], source.language)
        and _sentences(source, firsts).isdisjoint(_sentences(source, surnames))
    ):
        yield from surnames


def country_prefix(source: Passage, mention: Mention) -> Iterator[Span]:
    """The US Secret Service, where the source names the country, and the body with no other."""
    skipped = len(mention.alone) - len(mention.words)
    for part, ours in known_names_in(mention.alone)[:1]:
        body = mention.words[part.end - skipped :]
        is_body = len(body) > 1 and any(source.language.is_institution_word(w.key) for w in body)
        if not (is_body and ours.is_place and part.first == skipped):
            return
        places = [(span, known) for span, known in known_names_in(source) if known.is_place]
        if all(known.referent != ours.referent for _, known in places):
            return
        owned = {span.end for span, known in places if known.referent != ours.referent}
        found = list(find_phrase(source, body, source.standard_form))
        if owned.isdisjoint(span.first for span in found):
            yield from (span for span in found if is_whole_name(source, span))


def _is_another(source: Passage, first_name: Span) -> bool:
    """As in "his wife Ilse" and "Ilse, his wife"; and Mr Thomas is a surname."""
    near = source.keys[max(first_name.first - _KIN_REACH, 0) : first_name.end + _KIN_REACH]
    is_kin = not source.language.words("kin_words").isdisjoint(near)
    is_titled = source.follows(first_name.first, "honorifics")
    return is_kin or (is_titled and source[first_name.first - 1].is_capitalised)


def _has_no_first_name(source: Passage, surname: Span) -> bool:
    is_titled = source.follows(surname.first, "honorifics", "titles")
    return (is_titled and not source.name_goes_on(surname)) or is_whole_name(source, surname)


def _is_spoken(source: Passage, span: Span) -> bool:
    """Inside quotation marks, people go by their first names."""
    before = source.text[: source[span.first].start].rpartition("\n")[2]
    opening, closing = ("„", "“") if "„" in before else ("“«", "”»")
    opened = sum(map(before.count, opening)) > sum(map(before.count, closing))
    return opened or before.count('"') % 2 == 1


def _sentences(source: Passage, spans: list[Span]) -> set[int]:
    starts = source.derived(_sentence_starts)
    return {bisect_right(starts, source[span.first].start) for span in spans}


def _sentence_starts(source: Passage) -> list[int]:
    return [start for start, _ in split_sentences(source.text, source.language)]
