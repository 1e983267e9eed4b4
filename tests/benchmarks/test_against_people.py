import json

import pytest

from benchmarks.against_people import by_labelled_words, by_whole_names
from benchmarks.xent import LATE_RULES, PARTS, is_in, read_xent, without_late_rules
from pipeline import NehrError, score
from pipeline.matching import RULES

SOURCE = "Ms Varnholt sailed from Bergen."
SUMMARY = "Greta Varnholt left Bergen for Oslo."
LABELS = {
    "Greta": "Non-factual Hallucination",
    "Varnholt": "Non-hallucinated",
    "Bergen": "Intrinsic Hallucination",
    "Oslo": "Factual Hallucination",
}


def span(text):
    return SUMMARY.index(text), SUMMARY.index(text) + len(text)


def write_xent(tmp_path, label_key="xent_label"):
    entities = [
        {"start": span(text)[0], "end": span(text)[1], label_key: label}
        for text, label in LABELS.items()
    ]
    path = tmp_path / "xent.jsonl"
    path.write_text(json.dumps({"source": SOURCE, "summary": SUMMARY, "entities": entities}))
    return path


def test_labels_about_usage_are_left_out(tmp_path):
    (article,) = read_xent(write_xent(tmp_path))
    labelled = [(entity.text, is_outside) for entity, is_outside in article.entities]
    assert labelled == [("Greta", True), ("Varnholt", False), ("Oslo", True)]


def test_file_without_xent_labels_is_refused(tmp_path):
    with pytest.raises(NehrError, match="xent_label"):
        read_xent(write_xent(tmp_path, "label"))


def test_whole_name_counts_once_and_a_missed_entity_raises_no_alarm(tmp_path):
    (article,) = read_xent(write_xent(tmp_path))
    tagged = score(SOURCE, SUMMARY, entities=[span("Greta Varnholt"), span("Bergen")]).entities

    def pairs(outcomes):
        return [(outcome.flagged, outcome.actual) for outcome in outcomes]

    assert pairs(by_whole_names(article, tagged)) == [(True, True), (False, True)]
    assert pairs(by_labelled_words(article, tagged)) == [(True, True), (True, False), (False, True)]


def test_each_source_is_in_one_half_and_in_the_whole():
    # The SHA-256 of "a" starts with 0xca, and that of "e" with 0x3f.
    assert [is_in(part, "a") for part in PARTS] == [False, True, True]
    assert [is_in(part, "e") for part in PARTS] == [True, False, True]


def test_figure_without_the_late_rules_loses_only_their_matches():
    assert tuple(RULES)[-len(LATE_RULES) :] == LATE_RULES
    scored = score(
        "Dutch boats sank on the Thames.", "Holland, River Thames", entities=[(0, 7), (9, 21)]
    )
    assert [each.match.rule for each in scored.entities] == ["demonym", "landform"]
    assert [without_late_rules(each.match).kind for each in scored.entities] == [
        "variation",
        "none",
    ]
