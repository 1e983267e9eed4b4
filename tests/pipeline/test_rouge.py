import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from pipeline.rouge import rouge

WORDS = ["The", "ferry", "ferries", "sailed", "sailing", "to", "Oslo's", "40", "café", ".", "\n"]
texts = st.lists(st.sampled_from(WORDS), max_size=15).map(" ".join)


@given(texts, texts)
def test_scores_equal_the_stock_scorer_with_stemming(reference, summary):
    stock = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True).score(reference, summary)

    found = rouge(reference, summary)

    expected = [100 * score.fmeasure for score in stock.values()]
    assert [found.rouge_1, found.rouge_2, found.rouge_l] == pytest.approx(expected)


def test_bracket_codes_of_a_tokenised_reference_are_not_words():
    assert rouge("Holm -LRB- left -RRB- won .", "Holm (left) won.").mean == 100
