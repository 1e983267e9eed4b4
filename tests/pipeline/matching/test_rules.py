import json
from dataclasses import replace
from pathlib import Path

import pytest

from pipeline.entities import Entity, MatchKind
from pipeline.matching import RULES, Source

HERE = Path(__file__).parent
SHARED_CASES = [
    json.loads(line)
    for line in (HERE.parents[1] / "cases" / "matching.jsonl").read_text("utf-8").splitlines()
]
LANGUAGE_CASES = [
    json.loads(line)
    for line in (HERE.parents[1] / "cases" / "languages.jsonl").read_text("utf-8").splitlines()
]
CASE_FILES = {"en": HERE / "variations.txt"} | {
    file.stem.removeprefix("variations_"): file for file in sorted(HERE.glob("variations_*.txt"))
}
CASES = [
    (language, line)
    for language, file in CASE_FILES.items()
    for line in file.read_text("utf-8").splitlines()
    if line and not line.startswith("#")
]
CONLL_TYPES = {"PERSON": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC"}


def marked(summary, entity_type=""):
    """The summary without its [brackets], and the entity that they mark."""
    start, end = summary.index("["), summary.index("]") - 1
    text = summary.replace("[", "").replace("]", "")
    return text, Entity(text[start:end], start, end, entity_type)


def in_each_scheme(entity):
    types = (entity.type, CONLL_TYPES.get(entity.type, "MISC"), "")
    return [replace(entity, type=each) for each in types]


@pytest.mark.parametrize("case", SHARED_CASES + LANGUAGE_CASES, ids=lambda case: case["summary"])
def test_shared_case_holds_with_any_type_and_without_the_summary(case):
    source = Source(case["source"], case.get("language"))
    for entity in in_each_scheme(Entity(**case["entities"][0])):
        assert source.match(entity, case["summary"]).kind == case["expected"]
        assert source.match(entity).kind == case["expected"]


@pytest.mark.parametrize(("language", "case"), CASES)
def test_entity_matches_by_the_expected_rule_with_any_type(language, case):
    expected, source, summary, entity_type = case.split(" | ")
    summary, entity = marked(summary, entity_type)
    for typed in in_each_scheme(entity):
        match = Source(source, language).match(typed, summary)
        assert (match.rule or match.kind) == expected, typed


def test_every_rule_has_a_case():
    assert {case.split(" | ")[0] for _, case in CASES} == {*RULES, "exact", "none"}


@pytest.mark.parametrize(
    ("source", "entity", "found"),
    [
        ("🎉 Snow fell on New\r\nYork.", "New York", "New\r\nYork"),
        ("Snow fell on Malmo\u0308 today.", "Malmö", "Malmo\u0308"),
        ("Snow fell on Ber\u200bgen.", "Bergen", "Ber\u200bgen"),
        ("Große ﬁres hit Shefﬁeld.", "Sheffield", "Shefﬁeld"),
        ("İzmir and New\u00a0York", "New York", "New\u00a0York"),
    ],
)
def test_awkward_characters_match_exactly_at_the_right_offsets(source, entity, found):
    match = Source(source).match(Entity(entity, 0, len(entity)))
    assert match.kind is MatchKind.EXACT
    assert source[match.source_start : match.source_end] == found


@pytest.mark.parametrize(
    ("source", "entity", "found"),
    [
        ("It cost £4m, then £5m.", "£5 million", "£5m"),
        ("It passed on Sept. 14, 2019, at last.", "14 September", "Sept. 14, 2019"),
        ("Of 9,000 entrants, 412 ran.", "more than 400", "412"),
        ("Yesterday Ilse M. Varnholt spoke.", "Ilse Varnholt", "Ilse M. Varnholt"),
        ("The Halden Port Authority met.", "HPA", "Halden Port Authority"),
    ],
)
def test_variation_points_at_its_words_in_the_source(source, entity, found):
    match = Source(source).match(Entity(entity, 0, len(entity)))
    assert match.kind is MatchKind.VARIATION
    assert source[match.source_start : match.source_end] == found


def test_wrong_type_does_not_stop_a_rule():
    source = Source("Swansea paid Ilse M. Redgate £5m after the cup.")
    for text, wrong_type in [("Swansea City", "GPE"), ("£5 million", "PERSON")]:
        assert source.match(Entity(text, 0, len(text), wrong_type)).kind is MatchKind.VARIATION


@pytest.mark.parametrize(
    ("source", "text", "matching_type", "other_type"),
    [
        ("The crowd was 2,000.", "2000", "CARDINAL", "DATE"),
        ("They met Hereford.", "Hertford", "PERSON", "GPE"),
        ("It opens this summer.", "Summer", "DATE", "PERSON"),
    ],
)
def test_type_settles_what_the_words_leave_open(source, text, matching_type, other_type):
    assert Source(source).match(Entity(text, 0, len(text), matching_type)).kind != "none"
    assert Source(source).match(Entity(text, 0, len(text), other_type)).kind == "none"


@pytest.mark.parametrize(
    ("source", "summary", "kind"),
    [
        ("Ilse Varnholt and her son came.", "She met the [Varnholts].", "variation"),
        ("The Varnholts came.", "She met [Varnholt].", "variation"),
        ("Ilse Varnholt came.", "She met [Varnholts].", "none"),
        ("Ilse Varnholts came.", "She met [Varnholt].", "none"),
    ],
)
def test_only_the_article_makes_a_family_of_a_persons_name(source, summary, kind):
    summary, entity = marked(summary, "PERSON")
    assert Source(source).match(entity, summary).kind == kind


def test_entity_at_the_end_of_a_long_source_is_found():
    source = "Nothing happened here today. " * 6000 + "The ferry left Bergen."
    assert Source(source).match(Entity("Bergen", 0, 6)).source_start == len(source) - 7


@pytest.mark.parametrize("text", ["", " ", "\u200b"])
def test_blank_entity_matches_nothing(text):
    assert Source("The ferry left.").match(Entity(text, 0, len(text))).kind is MatchKind.NONE
