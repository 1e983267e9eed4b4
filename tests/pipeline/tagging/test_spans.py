import pytest

from pipeline.tagging.spans import TokenLabel, whole_word_entities


def entities(*pieces):
    """Each piece is a token's text, with any space before it, and its label."""
    text, tokens = "", []
    for piece, label in pieces:
        tokens.append(TokenLabel(len(text), len(text + piece), label))
        text += piece
    return [(entity.text, entity.type) for entity in whole_word_entities(text, tokens)]


def words_of(tagged):
    """Tokens as text/label, with _ for a space."""
    pieces = (token.replace("_", " ").split("/") for token in tagged.split())
    return [text for text, _ in entities(*pieces)]


def test_a_word_takes_the_label_of_its_first_piece():
    found = entities(
        ("Tro", "B-LOC"), ("nd", "O"), ("heim", "B-ORG"), (" is", "O"), ("le", "B-LOC")
    )

    assert found == [("Trondheim", "LOC")]


def test_an_apostrophe_joins_a_name_but_not_its_possessive():
    pieces = [("O", "B-PER"), ("'", "O"), ("Brien", "B-PER"), ("'", "O"), ("s", "O")]

    assert entities(*pieces) == [("O'Brien", "PER")]


def test_a_name_is_found_after_an_elided_word():
    assert words_of("maire/O _d/O '/O Orléans/B-LOC") == ["Orléans"]


@pytest.mark.parametrize(
    "labels", ["B-PER I-PER B-PER", "B-PER E-PER I-PER", "B-PER L-PER U-PER", "I-PER I-PER B-PER"]
)
def test_neighbouring_entities_stay_apart_in_every_scheme(labels):
    pieces = zip(["Alice", " Holm", " Omar"], labels.split(), strict=True)

    assert entities(*pieces) == [("Alice Holm", "PER"), ("Omar", "PER")]


@pytest.mark.parametrize(
    ("tagged", "expected"),
    [
        ("U/B-LOC ./O S/B-LOC ./I-LOC", ["U.S."]),
        ("B/B-PER ./O B/B-PER _King/I-PER", ["B.B King"]),
        ("Kim/B-PER _Yong/I-PER -/O su/I-PER", ["Kim Yong-su"]),
        ("Ada/B-PER _Holm/I-PER -/I-PER Lund/B-PER", ["Ada Holm-Lund"]),
        ("Ada/B-PER _Holm/B-PER", ["Ada Holm"]),
        ("Mount/B-ORG _Serrin/I-LOC _Observatory/I-LOC", ["Mount Serrin Observatory"]),
        ("Oslo/B-LOC -/O Rome/B-LOC", ["Oslo", "Rome"]),
        ("Danish/I-MISC _Norline/I-ORG", ["Danish", "Norline"]),
        ("Ada/B-PER ,/O _Omar/I-PER", ["Ada", "Omar"]),
    ],
)
def test_a_name_that_was_cut_in_two_is_joined_and_two_names_are_not(tagged, expected):
    assert words_of(tagged) == expected


@pytest.mark.parametrize(
    ("tagged", "expected"),
    [
        ("Oslo/B-LOC -/I-LOC based/O", ["Oslo"]),
        ("pro/B-MISC -/O Danish/B-MISC", ["Danish"]),
        ("Norline/B-ORG _in/I-ORG _Oslo/B-LOC", ["Norline", "Oslo"]),
        ("1/O ./B-PER _Ada/B-PER", ["Ada"]),
    ],
)
def test_what_is_no_part_of_a_name_is_left_out(tagged, expected):
    assert words_of(tagged) == expected
