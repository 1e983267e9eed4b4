import pytest

from pipeline.languages import get_language
from pipeline.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Holm paid $2.5m. ", "She left."],
        ["It was sold in the U.S. ", "The U.S. Navy bought it."],
        ["J. K. Varnholt met St. John on Sept. 14. ", "He is No. 1."],
        ['"Is it over?" she asked. ', '"It is." ', "Then it rained!"],
        ["Snow fell on New\nYork overnight.\r\n", "Trains stopped."],
        ["A heading\n\n", "Points:\n", "1. Prices fell\n", "- Sales rose"],
        ["the ferry left . ", "it was late ."],
        ["It sank.", "Nobody was hurt."],
        [" 🎉 No full stop "],
    ],
)
def test_text_is_cut_between_its_sentences(sentences):
    text = "".join(sentences)
    found = [text[start:end] for start, end in split_sentences(text, get_language("en"))]
    assert found == [sentence.strip() for sentence in sentences]


def test_blank_text_has_no_sentence():
    assert split_sentences(" \n\n ", get_language("en")) == []
