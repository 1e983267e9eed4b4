"""Finding the same words in a source: word boundaries, punctuation and letter case."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from pipeline.matching.lexicon import is_common_word, is_function_word, is_institution_word
from pipeline.matching.passage import Fold, Passage
from pipeline.tables import read_words
from pipeline.tokens import WITHIN_PHRASE, Gap, Span, Token

_SOFT = (*WITHIN_PHRASE, Gap.POSSESSIVE)
_DASHES = (Gap.HYPHEN, Gap.DASH)
_BEFORE_NAME = ("the", "a", "an", "in", "mr", "mrs", "ms")
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
_NEVER_NAMES = ("number_words", "units", "seasons", "weekdays", "directions", "honorifics")


def find_phrase(source: Passage, words: Sequence[Token], fold: Fold = str) -> Iterator[Span]:
    """Where `words` stand in the source, once `fold` has been applied to both."""
    for span in source.occurrences("".join(fold(word.key) for word in words), fold):
        if (
            _on_word_boundaries(source, span)
            and _same_breaks(source, span, words, fold)
            and not is_common_use(source, span, words)
        ):
            yield span


def is_common_use(source: Passage, span: Span, words: Sequence[Token]) -> bool:
    """Whether letter case alone makes a name of the source's words: US and us, May and may."""
    found = source.within(span)
    if not any(word.is_capitalised for word in words) or "." in found[0].text:
        return False
    if [token.text for token in found] == [word.text for word in words]:
        return False
    if not source.is_cased:
        is_grammar = len(found) == 1 and is_function_word(found[0].key)
        return is_grammar and not _stands_as_name(source, span.first)
    if len(found) == len(words) == 1 and _is_acronym(words[0]) and not found[0].text.isupper():
        return is_function_word(found[0].key) or _are_common(found, as_acronym=True)
    return not any(token.is_capitalised for token in found) and _are_common(found)


def _are_common(found: Sequence[Token], as_acronym: bool = False) -> bool:
    if as_acronym and (found[0].is_capitalised and found[0].gap is not Gap.STOP):
        return False  # British style writes Aids for AIDS.
    keys = [token.key for token in found]
    if len(keys) > 2 or not all(map(is_common_word, keys)):
        return False
    return not any(is_institution_word(key) or _is_never_a_name(key) for key in keys)


def _is_never_a_name(key: str) -> bool:
    return any(key in read_words(table) for table in (*_NEVER_NAMES, "quantity_words"))


def _is_acronym(word: Token) -> bool:
    return len(word.key) > 1 and word.text.isupper()


def _stands_as_name(source: Passage, index: int) -> bool:
    """For a text with no capitals to go by: "the us", "on 3 may", "us officials said"."""
    key, before = source[index].key, source.preceding(index)
    if before in _BEFORE_NAME or (key == "us" and source[index].gap is Gap.STOP):
        return True
    return key == "may" and index in source.derived(_inside_quantities)


def _inside_quantities(source: Passage) -> set[int]:
    return {index for quantity in source.quantities for index in range(*quantity.span)}


def _on_word_boundaries(source: Passage, span: Span) -> bool:
    for cut in span:
        if source.splits_number(cut) or _touch(source[cut - 1], source[cut]):
            return False
    return True


def _touch(left: Token, right: Token) -> bool:
    """Letters and digits that make one word, as in A9 and 1990s."""
    is_mixed = left.is_number != right.is_number and (left.key + right.key).isascii()
    return right.gap is Gap.NONE and is_mixed and left.key[-1:].isalnum() and right.key[0].isalnum()


def _same_breaks(source: Passage, span: Span, words: Sequence[Token], fold: Fold) -> bool:
    """Spacing may differ, but the source must not part what the entity joins."""
    found = source.within(span)
    ours, theirs = _breaks(words, fold), _breaks(found, fold)
    for place in ours.keys() | theirs.keys():
        if place in ours and place in theirs:
            if not _gaps_agree(ours[place], theirs[place]):
                return False
        elif not _may_close_up(*(ours.get(place) or theirs[place]), source.is_cased):
            return False
    return True


def _breaks(words: Sequence[Token], fold: Fold) -> dict[int, tuple[Token, Token]]:
    """The pairs of neighbours, by the number of letters before the break between them."""
    places = accumulate(len(fold(word.key)) for word in words)
    return dict(zip(places, zip(words, words[1:], strict=False), strict=False))


def _gaps_agree(ours: tuple[Token, Token], theirs: tuple[Token, Token]) -> bool:
    our_gap, their_gap = ours[1].gap, theirs[1].gap
    if our_gap is their_gap or (our_gap in _DASHES and their_gap in _DASHES):
        return True
    if ours[0].is_number and ours[1].is_number:
        return {our_gap, their_gap} == {Gap.COMMA, Gap.SPACE}
    return their_gap in _SOFT or (our_gap is Gap.HYPHEN and their_gap is Gap.SLASH)


def _may_close_up(left: Token, right: Token, is_cased: bool) -> bool:
    """Wal-Mart is Walmart, but "I ran" is not Iran, nor "1 2" twelve."""
    if left.is_number and right.key in _ORDINAL_ENDINGS:
        return True
    if right.gap not in _SOFT or left.is_number or right.is_number:
        return False
    if right.gap in (Gap.HYPHEN, Gap.NONE) or len(left.key) == len(right.key) == 1:
        return True
    if is_function_word(left.key) or is_function_word(right.key):
        return False
    return right.is_capitalised or not is_cased
