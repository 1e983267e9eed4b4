"""ROUGE-1, -2 and -L of a summary against its reference, by `rouge-score`."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from pipeline.markup import Plain

if TYPE_CHECKING:
    from pipeline.languages import Language

_UNSPACED_LETTER = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_NOT_PLAIN = re.compile("[^a-z0-9 ]")
_LONGEST_UNSTEMMED = 3


@dataclass(frozen=True, slots=True)
class Rouge:
    """F1, from 0 to 100, with stemming. `rouge_l` is `rougeL`, not `rougeLsum`."""

    rouge_1: float
    rouge_2: float
    rouge_l: float

    @property
    def mean(self) -> float:
        return (self.rouge_1 + self.rouge_2 + self.rouge_l) / 3


def rouge(reference: str, summary: str, language: "Language") -> Rouge:
    scores = _scorer(language.name.lower()).score(reference, summary)
    return Rouge(*(100.0 * scores[name].fmeasure for name in ("rouge1", "rouge2", "rougeL")))


class _StemmingTokenizer:
    """The library's own tokenizer, but for every script. It would read "élevé" as "lev"."""

    def __init__(self, language: str) -> None:
        from nltk.stem import PorterStemmer, SnowballStemmer

        stem = str
        if language == "english":
            stem = PorterStemmer().stem
        elif language in SnowballStemmer.languages:
            stem = SnowballStemmer(language).stem
        self.stem = lru_cache(maxsize=20_000)(stem)  # Candidates share most of their words.

    def tokenize(self, text: str) -> list[str]:
        text = unicodedata.normalize("NFC", Plain(text).text).lower()
        words = _NOT_PLAIN.sub(lambda found: _in_words(found[0]), text).split()
        return [self.stem(word) if len(word) > _LONGEST_UNSTEMMED else word for word in words]


def _in_words(char: str) -> str:
    """Letters, their marks and digits stay. A Chinese or Japanese character is a word."""
    if _UNSPACED_LETTER.match(char):
        return f" {char} " if char.isalpha() else " "
    is_mark = unicodedata.category(char).startswith("M") and not "\ufe00" <= char <= "\ufe0f"
    return char if char.isalpha() or char.isdecimal() or is_mark else " "


@cache
def _scorer(language: str) -> Any:
    # Imported late: nltk takes a second to load.
    from rouge_score.rouge_scorer import RougeScorer

    return RougeScorer(["rouge1", "rouge2", "rougeL"], tokenizer=_StemmingTokenizer(language))
