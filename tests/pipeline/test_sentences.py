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


@pytest.mark.parametrize(
    ("code", "sentences"),
    [
        ("fr", ["M. Varnholt et Mme. Holm partent le 14 sept. 2019. ", "Ils rentrent."]),
        ("fr", ["« C'est fini ? » demande-t-il. ", "« C'est fini. » ", "Il pleut !"]),
        ("fr", ["Ils étaient sept. ", "Le Dr. Holm part."]),
        ("de", ["Am 3. April kam z. B. Dr. Holm mit ca. 3 Mio. Euro. ", "Sie ging."]),
        ("de", ["Sie wurde 65. ", "Die Feier war ihr 21. Fest. ", "Es war 2019. ", "Ulm feierte."]),
        ("de", ["„Es ist aus.“ ", "»Wirklich?« ", "Der 1. FC Ulm gewann 3:1. ", "Fans jubelten."]),
        ("es", ["El Sr. Varnholt vive en EE. UU. desde ayer. ", "¿Quién lo sabía? ", "¡Nadie!"]),
        ("es", ["Viajó a EE. UU. ", "El barco cruzó el mar. ", "Pedro quedó 3.º ayer."]),
    ],
)
def test_each_language_has_its_own_abbreviations_and_quotes(code, sentences):
    text = "".join(sentences)
    found = [text[start:end] for start, end in split_sentences(text, get_language(code))]
    assert found == [sentence.strip() for sentence in sentences]


def test_blank_text_has_no_sentence():
    assert split_sentences(" \n\n ", get_language("en")) == []
