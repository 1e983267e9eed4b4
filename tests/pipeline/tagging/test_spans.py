import pytest

from pipeline.tagging.spans import TokenLabel, whole_word_entities


def entities(*pieces):
    """Each piece is a token's text, with any space before it, and its label."""
    text, tokens = "", []
    for piece, label in pieces:
        tokens.append(TokenLabel(len(text), len(text + piece), label))
        text += piece
    return [(entity.text, entity.type) for entity in whole_word_entities(text, tokens)]


def test_a_word_takes_the_label_of_its_first_piece():
    found = entities(
        ("Tro", "B-LOC"), ("nd", "O"), ("heim", "B-ORG"), (" is", "O"), ("le", "B-LOC")
    )

    assert found == [("Trondheim", "LOC")]


def test_an_apostrophe_joins_a_name_but_not_its_possessive():
    pieces = [("O", "B-PER"), ("'", "O"), ("Brien", "B-PER"), ("'", "O"), ("s", "O")]

    assert entities(*pieces) == [("O'Brien", "PER")]


@pytest.mark.parametrize(
    "labels", ["B-PER I-PER B-PER", "B-PER E-PER I-PER", "B-PER L-PER U-PER", "I-PER I-PER B-PER"]
)
def test_neighbouring_entities_stay_apart_in_every_scheme(labels):
    pieces = zip(["Alice", " Holm", " Omar"], labels.split(), strict=True)

    assert entities(*pieces) == [("Alice Holm", "PER"), ("Omar", "PER")]


def test_punctuation_at_an_edge_is_left_out():
    assert entities(("Oslo", "B-LOC"), ("-", "I-LOC"), ("based", "O")) == [("Oslo", "LOC")]
