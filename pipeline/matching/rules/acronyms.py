"""A name and its initials."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from pipeline.languages import Language
from pipeline.matching.known_names import known_words
from pipeline.matching.lexicon import (
    is_given_name,
    without_accents,
)
from pipeline.matching.mention import Mention
from pipeline.matching.passage import Passage
from pipeline.matching.rules.aliases import known_acronym, known_names_in
from pipeline.tokens import Gap, Span, Token

_MOST_LETTERS = 8
_MOST_WORDS = 12


def acronym(source: Passage, mention: Mention) -> Iterator[Span]:
    """Initials follow from a name. A name follows from its initials only if they are well known."""
    yield from known_acronym(source, mention)
    words = mention.words
    letters = "".join(mention.keys).replace("&", "")
    if not _is_acronym(words[0], source.language) or (len(words) > 1 and words[1].key != "&"):
        return
    # Two well-known letters mean what they are known for: US is not Union Square.
    if len(letters) > 2 or letters not in known_words(source.language):
        yield from source.derived(_names_by_initials).get(letters, ())
    if len(words) == 1 and len(letters) == 3 and words[0].text[2:].isupper():
        for joint in sorted(source.language.words("acronym_joints")):
            if words[0].text[1] == joint[0]:
                yield from _joined_by(source, joint, letters)


def _joined_by(source: Passage, word: str, letters: str) -> Iterator[Span]:
    """Two names around "for" are seldom one, but the small f of TfL says that they are."""
    for joint in source.positions.get(word, ()):
        span = Span(joint - 1, joint + 2)
        is_name = source.is_name_word(joint - 1) and source.is_name_word(joint + 1)
        if is_name and letters == "".join(each.key[0] for each in source.within(span)):
            yield span


def _is_acronym(word: Token, language: Language) -> bool:
    """WHO and MoD, but also Nato, as British style writes it."""
    if sum(map(str.isupper, word.text)) >= min(2, len(word.text)):
        return word.key.isalpha() and len(word.key) <= _MOST_LETTERS
    return (
        word.is_capitalised
        and 3 < len(word.key) <= _MOST_LETTERS
        and not _is_word(word.key, language)
    )


def _is_word(key: str, language: Language) -> bool:
    return language.is_common_word(key) or language.is_proper_name(key)


def _initials(words: Sequence[Token], language: Language) -> list[str]:
    """Without the joining words (FBI), with them (MoD), and with "of" alone (DOJ)."""
    joints = language.words("name_joints")
    choices = (joints, {"&"}, joints - language.words("of"))
    spellings = ("".join(_initial(w) for w in words if w.key not in left) for left in choices)
    return [letters for letters in dict.fromkeys(spellings) if len(letters) > 1]


def _initial(word: Token) -> str:
    """The HM of HM Revenue and Customs is initials already."""
    return word.key if len(word.key) == 2 and word.text.isupper() else without_accents(word.key)[0]


def _can_be_abbreviated(words: Sequence[Token], language: Language) -> bool:
    """Two initials fit too many names, so a name of two words must be a body's or a place's."""
    keys = [word.key for word in words if word.key not in language.words("name_joints")]
    if language.has("capitalised_nouns"):  # Any run of nouns looks like a name.
        head = takewhile(lambda word: word.key in keys, words)
        return len(keys) > 1 and any(language.is_institution_word(word.key) for word in head)
    if len(keys) != 2:
        return len(keys) > 2
    if any(map(language.is_institution_word, keys)):
        return True
    return language.is_common_word(keys[1]) and not is_given_name(keys[0])


def _names_by_initials(source: Passage) -> dict[str, list[Span]]:
    names = defaultdict(list)
    spans = _capitalised_names(source) if source.is_cased else _uncased_names(source)
    for span in dict.fromkeys([*spans, *_lower_case_names(source)]):
        words = source.within(span)
        if _can_be_abbreviated(words, source.language):
            for letters in _initials(words, source.language):
                names[letters].append(span)
    return dict(names)


def _capitalised_names(source: Passage) -> Iterator[Span]:
    """Runs of capitalised words, over joining words, that start and end where a name can."""
    after_place = {span.end for span, known in known_names_in(source) if known.is_place}
    for first, (token, following) in enumerate(pairwise(source)):
        if token.text == token.key:
            continue
        may_go_on = following.text != following.key or following.key in source.language.words(
            "name_joints"
        )
        if not may_go_on or not source.is_name_word(first):
            continue
        is_inside = source.name_began_before(Span(first, first + 1))
        if not is_inside or first in after_place or _opens_sentence(source, first - 1):
            yield from _names_from(source, first)


def _names_from(source: Passage, first: int) -> Iterator[Span]:
    for last in range(first + 1, first + _MOST_WORDS):
        token, span = source[last], Span(first, last + 1)
        is_joined = source.continuing(last) or token.gap in (Gap.POSSESSIVE, Gap.COMMA)
        if not is_joined or not (
            token.is_capitalised or token.key in source.language.words("name_joints")
        ):
            return
        ends_name = source.is_name_word(last) and not source.name_goes_on(span)
        if ends_name and not _is_a_list(source.within(span), source.language):
            yield span


def _opens_sentence(source: Passage, index: int) -> bool:
    return source[index].gap is Gap.STOP and not source.language.is_institution_word(
        source[index].key
    )


def _is_a_list(words: Sequence[Token], language: Language) -> bool:
    """ "Brazil, Bolivia and Chile" is not the BBC."""
    has_comma = any(word.gap is Gap.COMMA for word in words[1:])
    if has_comma and not any(word.key in {"&", *language.words("and")} for word in words):
        return True
    dividers = language.words("list_joints")
    is_divided = any(word.key in dividers for word in words)
    is_one_name = language.is_common_word(words[-1].key) and not language.is_proper_name(
        words[-1].key
    )
    return is_divided and not (
        is_one_name or any(language.is_institution_word(w.key) for w in words)
    )


def _uncased_names(source: Passage) -> Iterator[Span]:
    """With no capitals to go by: three or more words after "the" that end as a body's name does."""
    articles = source.language.words("definite_articles")
    for article in (index for index, key in enumerate(source.keys) if key in articles):
        for end in range(article + 2, article + _MOST_LETTERS):
            if not source.continuing(end - 1):
                break
            if end - article > 3 and source.language.is_institution_word(source[end - 1].key):
                yield Span(article + 1, end)


def _lower_case_names(source: Passage) -> Iterator[Span]:
    """French gives only the first word a capital: Agence régionale de santé."""
    language = source.language
    for first, token in enumerate(source if language.has("lower_case_names") else ()):
        if not (token.is_capitalised and language.is_institution_word(token.key)):
            continue
        for last in range(first + 1, first + _MOST_WORDS):
            key = source.continuing(last)
            if key in language.words("name_joints"):
                continue
            if not key.isalpha() or language.is_function_word(key):
                break
            yield Span(first, last + 1)
