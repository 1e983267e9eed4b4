"""A club's full name, where a source about sport has its short one and no rival."""

from collections.abc import Iterator
from functools import cache

from pipeline.languages import Language
from pipeline.matching.known_names import is_known_place
from pipeline.matching.lexicon import standard_form
from pipeline.matching.mention import Mention
from pipeline.matching.passage import Passage
from pipeline.matching.phrases import find_phrase
from pipeline.matching.rules.organisations import is_a_town, is_whole_name, without_suffixes
from pipeline.tokens import Gap, Span, Token, Tokens, keys_of

_SPORT_REACH = 12
_SPORT_SHARE = 0.02


def club(source: Passage, mention: Mention) -> Iterator[Span]:
    words = without_suffixes(mention)[0]
    if _has_only_the_neighbour(source, {word.key for word in words}):
        return
    if _is_misnamed([source.standard_form(word.key) for word in words], source.language):
        return
    for short in _short_names(source, words):
        places = list(find_phrase(source, short, source.standard_form))
        if any(_names_a_rival(source, span) for span in places):
            continue
        for span in places:
            is_club = is_whole_name(source, span) and not is_a_town(source, span)
            lacks_article = short[-1].key in _nicknames(source.language) and not source.follows(
                span.first, "definite_articles"
            )
            if is_club and not lacks_article and _is_about_sport(source, span):
                yield span


def _has_only_the_neighbour(source: Passage, keys: set[str]) -> bool:
    """In a report of City, Manchester is no evidence for Manchester United."""
    if source.language.words("shared_towns").isdisjoint(keys):
        return False
    affixes = (
        source.language.words("club_suffixes") | source.language.words("club_prefixes")
    ) - source.language.words("weekdays")
    named = affixes.intersection(source.name_words)
    return bool(named) and named.isdisjoint(keys)


def _is_misnamed(keys: list[str], language: Language) -> bool:
    """Swansea's club is known, and is not Swansea United."""
    town, rows = " ".join(keys[:-1]), language.rows("club_endings")
    endings = {ending for ending, *towns in rows if town in towns}
    return bool(endings) and keys[-1] in {row[0] for row in rows} - endings


def _is_about_sport(source: Passage, span: Span) -> bool:
    if source[span.first].gap is Gap.STOP and source.continues_with(span.end, "plural_verbs"):
        return True  # A team are; a town is.
    around = source.keys[max(span.first - _SPORT_REACH, 0) : span.end + _SPORT_REACH]
    return not source.language.words("sport_words").isdisjoint(around) or source.derived(
        _is_sports_report
    )


def _is_sports_report(source: Passage) -> bool:
    sport_words = source.language.words("sport_words")
    return sum(key in sport_words for key in source.keys) > _SPORT_SHARE * len(source)


def _short_names(source: Passage, words: list[Token]) -> Iterator[list[Token]]:
    keys = tuple(source.standard_form(word.key) for word in words)
    yield from (
        list(Tokens(name, source.language)) for name in _irregular(source.language).get(keys, ())
    )
    if len(words) < 2:
        return
    # As Mexico City is.
    is_capital_city = keys[-1] == "city" and is_known_place(words[:-1], source.language)
    if keys[-1] in source.language.words("club_suffixes") and not is_capital_city:
        yield words[:-1]
    elif keys[0] in source.language.words("club_prefixes"):
        yield words[1:]


@cache
def _irregular(language: Language) -> dict[tuple[str, ...], list[str]]:
    names = {full: rest for full, *rest in language.rows("clubs")}
    names |= {f"{town} {team}": [team] for town, *teams in language.rows("teams") for team in teams}
    return {
        tuple(standard_form(language, key) for key in keys_of(full, language)): rest
        for full, rest in names.items()
    }


@cache
def _nicknames(language: Language) -> frozenset[str]:
    return frozenset(
        keys_of(team, language)[-1] for _, *teams in language.rows("teams") for team in teams
    )


def _names_a_rival(source: Passage, span: Span) -> bool:
    """The entity's own full name would have matched already, so a longer name is another's."""
    after, before = source.continuing(span.end), source.preceding(span.first)
    is_suffix = after in source.language.words("club_suffixes")
    is_prefix = before in source.language.words("club_prefixes")
    if not source.is_cased:
        return is_suffix or is_prefix
    is_nickname = after.endswith("s") and source.name_goes_on(span)  # Bristol Flyers.
    is_of_another_town = source[span.end - 1].key in _nicknames(
        source.language
    ) and source.name_began_before(span)
    return (
        is_nickname
        or is_of_another_town
        or (is_suffix and source[span.end].is_capitalised)
        or (is_prefix and source[span.first - 1].is_capitalised)
    )
