"""ROUGE-1, -2 and -L of a summary against its reference, by `rouge-score`."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

# Tokenised corpora write brackets as -LRB- and the like, which ROUGE would count as words.
_BRACKET_CODE = re.compile(r"-[LR][RSC]B-", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Rouge:
    """F1, from 0 to 100, with Porter stemming. `rouge_l` is `rougeL`, not `rougeLsum`."""

    rouge_1: float
    rouge_2: float
    rouge_l: float

    @property
    def mean(self) -> float:
        return (self.rouge_1 + self.rouge_2 + self.rouge_l) / 3


def rouge(reference: str, summary: str) -> Rouge:
    scores = _scorer().score(_BRACKET_CODE.sub(" ", reference), _BRACKET_CODE.sub(" ", summary))
    return Rouge(*(100.0 * scores[name].fmeasure for name in ("rouge1", "rouge2", "rougeL")))


class _StemmingTokenizer:
    """The library's own tokenizer, remembering stems: candidates share most of their words."""

    def __init__(self) -> None:
        from nltk.stem.porter import PorterStemmer

        self.stem = lru_cache(maxsize=20_000)(PorterStemmer().stem)

    def tokenize(self, text: str) -> list[str]:
        from rouge_score.tokenize import tokenize

        return tokenize(text, self)


@cache
def _scorer() -> Any:
    # Imported late: nltk takes a second to load.
    from rouge_score.rouge_scorer import RougeScorer

    return RougeScorer(["rouge1", "rouge2", "rougeL"], tokenizer=_StemmingTokenizer())
