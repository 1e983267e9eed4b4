"""Text as words, numbers and signs, with typography set aside and offsets kept."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import takewhile
from typing import Generic, NamedTuple, TypeVar

from pipeline.languages import Language
from pipeline.markup import PARAGRAPH_END, Plain

_INVISIBLE = "\u00ad\u200b-\u200f\u2060\ufeff"
_ACCENTS = "\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff"
_UNSPACED_SCRIPTS = "\u3040-\u30ff\u3400-\u9fff"
_FRACTIONS = "¼-¾⅐-⅞"
_APOSTROPHES = "'’‘ʼ`´"
_APOSTROPHE = f"[{_APOSTROPHES}]"
_LETTER = rf"[^\W\d_ʼ{_FRACTIONS}{_UNSPACED_SCRIPTS}]"
_GROUPING = "\u2009\u202f\u00a0 '’"
_POINT_NUMBER = r"""
    (?<!\d,) \d{1,3},\d\d? (?!,?\d) |                         # A stray decimal comma: 2,5%.
    \d++ (?: [.:]\d++ | [,\u2009\u202f]\d{3}(?!\d) | ,\d\d(?=,\d{3}) | [\ \u00a0]000(?!\d) )*+
    """
_GROUPED = rf"[1-9]\d{{0,2}} (?: (?:\.\d{{3}}(?!\d))++ | (?:[{_GROUPING}]\d{{3}}(?!\d))++ )"
_COMMA_NUMBER = rf"""
      (?<!\w) {_GROUPED} (?:[.,]\d++)?                       # 1.500,5 and 1 500,5; Swiss 1'500.5
    | \d{{1,3}} (?:,\d{{3}}(?!\d))+ (?:,\d{{3}}(?!\d)|\.\d++)   # Mexican 1,500,000 and 1,500.5
    | \d++ (?: ,\d++ | (?:\.\d++|:\d\d++)*+ )        # 3:1 is two numbers.
    | (?<=\d)\.(?:[ºª]s?|er\b|ᵉʳ)                            # The end of 3.º
    """
_IS_GROUPED = re.compile(rf"(?P<whole>{_GROUPED}) (?:[.,](?P<decimals>\d+))?", re.VERBOSE)
_IS_DECIMAL = re.compile(r"\d+,\d\d?")
_KEY_TYPOGRAPHY = str.maketrans("’‘ʼ`´−\u2009\u202f\u00a0", "'''''-,,,")
_IS_INVISIBLE = re.compile(f"[{_INVISIBLE}]")
_SILENT = re.compile(rf"""[{_INVISIBLE}"“”„«»*_™®]|{_APOSTROPHE}""")
_DASHES = re.compile("[-‐‑‒–—―−]{1,2}")
_BEFORE_POINT = re.compile(r"(?:(?P<word>\w+)\s+|\A|[^\w.,:'’])\d{1,3}\Z")
_AFTER_POINT = re.compile(r"\.(?P<sign>[-–/,]?)[^\S\n]*(?P<word>\w*)")


class Gap(Enum):
    """What stands between a token and the one before it."""

    NONE = auto()
    SPACE = auto()
    HYPHEN = auto()
    DASH = auto()
    SLASH = auto()
    POSSESSIVE = auto()
    COMMA = auto()
    STOP = auto()
    OTHER = auto()


WITHIN_PHRASE = (Gap.SPACE, Gap.NONE, Gap.HYPHEN)


class Token(NamedTuple):
    text: str
    key: str
    """The text without letter case or typography."""
    start: int
    end: int
    gap: Gap

    @property
    def is_number(self) -> bool:
        return self.key[:1].isdecimal()

    @property
    def is_capitalised(self) -> bool:
        """Has a capital anywhere, as in Oslo and iPhone."""
        return self.text != self.text.lower()


_EDGE = Token("", "", 0, 0, Gap.STOP)


class Span(NamedTuple):
    """A run of tokens, end excluded."""

    first: int
    end: int


class Tokens:
    """The tokens of a text. An index beyond either end gives an empty token."""

    def __init__(self, text: str, language: Language) -> None:
        self.text = text
        self.language = language
        plain = Plain(text)
        self._tokens = list(_tokenize(plain.text, language))
        if plain.has_moved:
            self._tokens = [_in_original(token, plain) for token in self._tokens]
        self._count = len(self._tokens)
        self.keys = [token.key for token in self._tokens]
        # In a text that is all or nearly all in one case, a capital or its absence says nothing.
        text = plain.text
        self.is_cased = text != text.upper() and 1000 * sum(map(str.isupper, text)) > len(text)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Token]:
        return iter(self._tokens)

    def __getitem__(self, index: int) -> Token:
        return self._tokens[index] if 0 <= index < self._count else _EDGE

    def within(self, span: Span) -> list[Token]:
        return self._tokens[span.first : span.end]

    def offsets(self, span: Span) -> tuple[int, int]:
        return self[span.first].start, self[span.end - 1].end

    def continuing(self, index: int) -> str:
        """The key at `index`, or "" if punctuation parts it from the token before."""
        token = self[index]
        return token.key if token.gap in WITHIN_PHRASE else ""

    def preceding(self, index: int) -> str:
        """The key before `index`, or "" if punctuation parts the two."""
        return self[index - 1].key if self[index].gap in WITHIN_PHRASE else ""

    def before(self, index: int) -> str:
        """The characters between the token and the one before it."""
        return self.text[self[index - 1].end : self[index].start]

    def phrase_from(self, index: int, most: int) -> list[str]:
        """The keys from `index` up to the next punctuation."""
        return list(takewhile(bool, map(self.continuing, range(index, index + most))))

    def continues_with(self, index: int, *tables: str) -> bool:
        """Whether the phrase goes on at `index` with a word of one of the language's tables."""
        return self.continuing(index) in self.language.words(*tables)

    def follows(self, index: int, *tables: str) -> bool:
        """Whether a word of one of the language's tables stands before `index`, in its phrase."""
        return self.preceding(index) in self.language.words(*tables)

    def attached(self, index: int) -> str:
        """The key at `index` if it touches the token before, as km does in 10km."""
        token = self[index]
        return token.key if token.gap is Gap.NONE else ""


T = TypeVar("T")


class PhraseTable(Generic[T]):
    """Finds the longest known phrase at a place in a text."""

    def __init__(self, meanings: Mapping[str, T], language: Language) -> None:
        self.meanings = {keys_of(phrase, language): each for phrase, each in meanings.items()}
        self._longest = max(map(len, self.meanings), default=0)
        self._beginnings = {keys[:n] for keys in self.meanings for n in range(1, len(keys) + 1)}
        self.first_words = frozenset(keys[0] for keys in self.meanings)
        self._last_words = frozenset(keys[-1] for keys in self.meanings)

    def starting(self, tokens: Tokens, first: int) -> tuple[Span, T] | None:
        if tokens[first].key not in self.first_words:
            return None
        longest = first + 1
        while longest < len(tokens) and tuple(tokens.keys[first : longest + 1]) in self._beginnings:
            longest += 1
        return self._first_known(tokens, (Span(first, end) for end in range(longest, first, -1)))

    def ending(self, tokens: Tokens, end: int) -> tuple[Span, T] | None:
        if tokens[end - 1].key not in self._last_words:
            return None
        firsts = range(max(end - self._longest, 0), end)
        return self._first_known(tokens, (Span(first, end) for first in firsts))

    def _first_known(self, tokens: Tokens, spans: Iterable[Span]) -> tuple[Span, T] | None:
        for span in spans:
            keys = tuple(tokens.keys[span.first : span.end])
            if keys in self.meanings and all(
                token.gap in (*WITHIN_PHRASE, Gap.SLASH, Gap.POSSESSIVE)
                for token in tokens.within(span)[1:]
            ):
                return span, self.meanings[keys]
        return None


@cache
def phrase_table(language: Language, name: str) -> PhraseTable[str]:
    """For a table whose lines give a meaning and then its phrases."""
    return PhraseTable(language.meanings(name), language)


def keys_of(phrase: str, language: Language) -> tuple[str, ...]:
    return tuple(token.key for token in _tokenize(phrase, language))


def is_ordinal_point(text: str, point: int, language: Language) -> bool:
    """Whether the full stop at `point` is that of "am 3. April", and not of "Sie wurde 65."."""
    before = _BEFORE_POINT.search(text[max(point - 30, 0) : point])
    after = _AFTER_POINT.match(text, point)
    if not (before and after and language.has("ordinal_point")):
        return False
    key = after["word"].casefold()
    if after["sign"] or after["word"][:1].islower() or (text[:point].isdecimal() and not key):
        return True
    if key in language.meanings("months") or key in language.words("after_ordinal"):
        return True
    is_led = (before["word"] or "").casefold() in language.words("before_ordinal")
    return (is_led or text[:point].isdecimal()) and not language.is_function_word(key)


@cache
def _pattern(language: Language) -> re.Pattern[str]:
    clitic = rf"{_APOSTROPHE}{_any_of(language.words('clitics'))}(?!{_LETTER})"
    elisions = language.meanings("elisions")
    extras = [rf"{_any_of(elisions)}{_APOSTROPHE}(?=\ ?\w)"] if elisions else []
    if language.has("ordinal_point"):
        extras.append(r"(?<=\d)\.(?![\d.])")
    return re.compile(
        rf"""
          (?=\S)(?:                                          # Spares each space all the choices.
          (?<!\d0){clitic}                                   # Left in the gap, as punctuation is.
        | (?P<token>
            [A-Za-z]++(?=[\ ,])                              # Most words.
          | [A-Z]\.(?:\ ?[A-Z]\.)++ (?:[A-Z]\b)?             # U.S., J. K.
          | [A-Za-z](?:\.[A-Za-z]\b)++\.?                    # p.m., U.S
          | {"".join(f"{extra} |" for extra in extras)}
            {_LETTER}++ (?: [{_ACCENTS}]++{_LETTER}*+
                          | (?: [{_INVISIBLE}]++ | (?!{clitic}){_APOSTROPHE} ) {_LETTER}++ )*+
          | {_COMMA_NUMBER if language.has("decimal_comma") else _POINT_NUMBER}
          | (?<![^\ (])\.\d++(?=\ ?%)                        # .5%
          | (?<![^\ (])(?<!\d\ )[-−](?=\d)                   # A minus sign.
          | [$£€¥₹₩₽₦₪₺¢%％&+°℃℉{_FRACTIONS}{_UNSPACED_SCRIPTS}]
        ))""",
        re.VERBOSE,
    )


def _any_of(words: Iterable[str]) -> str:
    return f"(?i:{'|'.join(sorted(map(re.escape, words))) or '(?!)'})"


def _tokenize(text: str, language: Language) -> Iterator[Token]:
    end, previous = 0, ""
    # Looked up once: this loop is a third of the matcher's time.
    space, make = Gap.SPACE, tuple.__new__
    for found in _pattern(language).finditer(text):
        word = found["token"]
        if word is None or (word == "." and not is_ordinal_point(text, found.start(), language)):
            continue
        start, word_end = found.span()
        between = text[end:start]
        if not previous:
            gap = Gap.STOP
        elif between == " " or (not between and text[end - 1] in _APOSTROPHES):
            gap = space
        else:
            gap = _classify(between, previous, language)
        end = word_end
        previous = word.lower() if word.isalnum() and word.isascii() else _key(word, language)
        yield make(Token, (word, previous, start, end, gap))


def _in_original(token: Token, plain: Plain) -> Token:
    start, end = plain.original_span(token.start, token.end)
    return token._replace(start=start, end=end)


def _key(word: str, language: Language) -> str:
    if word[0] == "." and word[1:].isdecimal():
        return f"0{word}"
    if word[-1] in _APOSTROPHES:
        return language.meanings("elisions").get(word[:-1].casefold(), word)
    if word[0].isdecimal() and (language.has("decimal_comma") or _IS_DECIMAL.fullmatch(word)):
        word = _with_decimal_point(word)
    word = _IS_INVISIBLE.sub("", word).translate(_KEY_TYPOGRAPHY)
    key = unicodedata.normalize("NFKC", word).casefold()
    return key.replace(" ", ",") if key[0].isdecimal() else re.sub("[. ]", "", key) or word


def _with_decimal_point(number: str) -> str:
    """1.500,5 as 1,500.5: keys write numbers one way in every language."""
    if found := _IS_GROUPED.fullmatch(number):
        whole = re.sub(r"\D", ",", found["whole"])
        return f"{whole}.{found['decimals']}" if found["decimals"] else whole
    return number.replace(",", ".") if number.count(",") == 1 and "." not in number else number


def _classify(between: str, previous: str, language: Language) -> Gap:
    if between.strip() == "." and _is_abbreviation(previous, language):
        return Gap.SPACE
    return _punctuation(between) if len(between) < 40 else _punctuation.__wrapped__(between)


def _is_abbreviation(key: str, language: Language) -> bool:
    if len(key) == 1:
        return key.isalpha()
    return key in language.words("abbreviations", "leading_abbreviations")


@lru_cache(maxsize=1024)
def _punctuation(between: str) -> Gap:
    if between in ("'", "’") or not between:
        return Gap.NONE
    marks = "".join(_SILENT.sub("", between).split())
    if between.count("\n") > 1 or PARAGRAPH_END in between:
        return Gap.STOP
    if between in (",- ", ",– "):  # 20,- Euro.
        return Gap.SPACE
    if _DASHES.fullmatch(marks):
        return Gap.HYPHEN if len(between) == 1 and between not in "—―" else Gap.DASH
    known = {"": Gap.SPACE, ",": Gap.COMMA, "/": Gap.SLASH, "s": Gap.POSSESSIVE}
    return known.get(marks.lower(), Gap.STOP if any(m in marks for m in ".!?") else Gap.OTHER)
