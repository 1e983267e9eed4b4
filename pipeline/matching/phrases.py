"""Finding the same words in a source: word boundaries, punctuation and letter case."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from pipeline.languages import Language
from pipeline.matching.passage import Fold, Passage
from pipeline.tokens import WITHIN_PHRASE, Gap, Span, Token

_SOFT = (*WITHIN_PHRASE, Gap.POSSESSIVE)
_DASHES = (Gap.HYPHEN, Gap.DASH)


def find_phrase(source: Passage, words: Sequence[Token], fold: Fold = str) -> Iterator[Span]:
    """Where `words` stand in the source, once `fold` has been applied to both."""
    for span in source.occurrences("".join(fold(word.key) for word in words), fold):
        if (
            _on_word_boundaries(source, span)
            and _same_breaks(source, span, words, fold)
            and not is_common_use(source, span, words)
            and not _ends_fixed_phrase(source, span)
        ):
            yield span


def is_common_use(source: Passage, span: Span, words: Sequence[Token]) -> bool:
    """Whether letter case alone makes a name of the source's words: US and us, May and may."""
    found = source.within(span)
    if len(found) == 1 and found[0].key in source.language.words("dates_as_names"):
        # Julio is a man, and julio a month.
        return source.is_cased and words[0].is_capitalised == source.is_in_quantity(span.first)
    if not any(word.is_capitalised for word in words) or "." in found[0].text:
        return False
    if [token.text for token in found] == [word.text for word in words]:
        return False
    if not source.is_cased:
        return len(found) == 1 and _is_grammar(source, span.first)
    if len(found) == len(words) == 1 and words[0].text.isupper() and not found[0].text.isupper():
        return _is_no_acronym(found[0], source.language)
    if len(found) > 2 or any(
        t.is_capitalised or not source.language.is_common_word(t.key) for t in found
    ):
        return False
    if len(found) == 1:
        return found[0].key not in source.language.words("styled_words")
    return not any(
        source.language.is_institution_word(t.key) or t.key in source.language.words("titles")
        for t in found
    )


def _ends_fixed_phrase(source: Passage, span: Span) -> bool:
    """The "cent" of "sept pour cent" is no hundred."""
    phrase = f"{source.preceding(span.first)} {source[span.first].key}"
    return span.end - span.first == 1 and phrase in source.language.words("fixed_phrases")


def _is_no_acronym(token: Token, language: Language) -> bool:
    """Who, aids and the Un of Kim Jong Un; but British style writes Aids and Nato."""
    is_syllable = len(token.key) <= 2 and (token.is_capitalised or token.gap is Gap.HYPHEN)
    if (
        is_syllable
        or language.is_function_word(token.key)
        or token.key in language.words("name_particles")
    ):
        return True
    return language.is_common_word(token.key) and (
        not token.is_capitalised or token.gap is Gap.STOP
    )


def _is_grammar(source: Passage, index: int) -> bool:
    """For a text with no capitals to go by: "told us" and "may close", not "the us" or "3 may"."""
    token, before = source[index], source.preceding(index)
    if source.is_in_quantity(index):
        return False
    if f"{before} {token.key}" in source.language.words("common_uses"):
        return True
    if not (
        source.language.is_function_word(token.key)
        or token.key in source.language.words("name_particles")
    ):
        return (
            len(token.key) == 2
            and token.gap is Gap.HYPHEN
            and not source.language.is_common_word(before)
        )
    is_subject = token.gap is Gap.STOP and token.key in source.language.words("object_pronouns")
    return not (source.follows(index, "before_name") or is_subject)


def _on_word_boundaries(source: Passage, span: Span) -> bool:
    for cut in span:
        if source.splits_number(cut) or _touch(source[cut - 1], source[cut]):
            return False
    return True


def _touch(left: Token, right: Token) -> bool:
    """Letters and digits that make one word, as in A9 and 1990s."""
    if right.gap is not Gap.NONE:
        return False
    is_mixed = left.is_number != right.is_number and (left.key + right.key).isascii()
    return is_mixed and left.key[-1:].isalnum() and right.key[0].isalnum()


def _same_breaks(source: Passage, span: Span, words: Sequence[Token], fold: Fold) -> bool:
    """Spacing may differ, but the source must not part what the entity joins."""
    found = source.within(span)
    if len(found) == len(words) == 1:
        return True
    ours, theirs = _breaks(words, fold), _breaks(found, fold)
    for place in ours.keys() | theirs.keys():
        if place in ours and place in theirs:
            if not _gaps_agree(ours[place], theirs[place]):
                return False
        elif not _may_close_up(source, *(ours.get(place) or theirs[place])):
            return False
    return True


def _breaks(words: Sequence[Token], fold: Fold) -> dict[int, tuple[Token, Token]]:
    """The pairs of neighbours, by the number of letters before the break between them."""
    places = accumulate(len(fold(word.key)) for word in words)
    return dict(zip(places, pairwise(words), strict=False))


def _gaps_agree(ours: tuple[Token, Token], theirs: tuple[Token, Token]) -> bool:
    our_gap, their_gap = ours[1].gap, theirs[1].gap
    if our_gap is their_gap or (our_gap in _DASHES and their_gap in _DASHES):
        return True
    if ours[0].is_number and ours[1].is_number:
        return {our_gap, their_gap} == {Gap.COMMA, Gap.SPACE}
    return their_gap in _SOFT or (our_gap is Gap.HYPHEN and their_gap is Gap.SLASH)


def _may_close_up(source: Passage, left: Token, right: Token) -> bool:
    """Wal-Mart is Walmart, but "I ran" is not Iran, nor "1 2" twelve."""
    if left.is_number and right.key in source.language.words("ordinal_endings"):
        return True
    if right.gap not in _SOFT or left.is_number or right.is_number:
        return False
    if right.gap in (Gap.HYPHEN, Gap.NONE) or len(left.key) == len(right.key) == 1:
        return True
    if source.language.is_function_word(left.key) or source.language.is_function_word(right.key):
        return False
    return right.is_capitalised or not source.is_cased
