import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from pipeline.languages import get_language
from pipeline.rouge import rouge

ENGLISH = get_language("en")
WORDS = [
    "The",
    "ferry",
    "ferries",
    "sailed",
    "sailing",
    "to",
    "Oslo's",
    "40",
    "£5",
    "🎉",
    "a_b",
    ".",
    "\n",
]
texts = st.lists(st.sampled_from(WORDS), max_size=15).map(" ".join)


@given(texts, texts)
def test_scores_equal_the_stock_scorer_with_stemming(reference, summary):
    stock = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True).score(reference, summary)

    found = rouge(reference, summary, ENGLISH)

    expected = [100 * score.fmeasure for score in stock.values()]
    assert [found.rouge_1, found.rouge_2, found.rouge_l] == pytest.approx(expected)


def test_bracket_codes_of_a_tokenised_reference_are_not_words():
    assert rouge("Holm -LRB- left -RRB- won .", "Holm (left) won.", ENGLISH).mean == 100


@pytest.mark.parametrize(
    ("code", "reference", "summary", "rouge_1"),
    [
        ("en", "a café", "a caf", 50),
        ("fr", "il a été élu", "il a été là", 75),
        ("fr", "le pré", "le pre\u0301", 100),
        ("fr", "les villes fermées", "les ville fermée", 100),
        ("de", "die Brücken", "die Brücke", 100),
        ("de", "für Öl", "für Ül", 50),
        ("es", "los niños heridos", "los niño herido", 100),
        ("es", "un año", "un ano", 50),
        ("ru", "мост закрыт", "мост открыт", 50),
        ("hi", "पुल बंद", "पुल खुला", 50),
        ("zh", "北京下雨", "北京下雪", 75),
        ("tr", "yeni sailing", "yeni sailed", 50),
    ],
)
def test_words_keep_their_letters_and_are_stemmed_by_language(code, reference, summary, rouge_1):
    assert rouge(reference, summary, get_language(code)).rouge_1 == pytest.approx(rouge_1)
