from dataclasses import dataclass

import pytest

from annotation.records.codec import Texts, decode, encode
from annotation.records.labels import Answer, Origin, Usage
from annotation.records.types import (
    AssignmentRecord,
    ItemKind,
    ItemRecord,
    Person,
    Span,
    VerdictRecord,
)
from annotation.records.values import Count
from pipeline.errors import NehrError

TEXTS = Texts("Oslo won 2 medals.", "Oslo won.")
ANSWER = {"origin": "exact", "usage": "correct"}


@dataclass(frozen=True)
class RatedVerdict(VerdictRecord):
    confidence: Count | None = None


def test_a_new_field_is_read_checked_and_written_with_no_other_code():
    keys = ANSWER | {"adjudicator": "j", "corrected_start": 0, "corrected_end": 4, "confidence": 3}
    verdict = decode(RatedVerdict, keys, TEXTS)
    answer = Answer(origin=Origin.EXACT, usage=Usage.CORRECT)
    assert verdict == RatedVerdict(answer, Person("j"), corrected=Span(0, 4), confidence=3)
    assert list(encode(verdict, defaults=False).items()) == list(keys.items())
    with pytest.raises(NehrError, match='"confidence" is "high", but must be a whole number'):
        decode(RatedVerdict, ANSWER | {"confidence": "high"}, TEXTS)


def test_values_are_read_as_people_and_spreadsheets_write_them():
    keys = {"kind": " Practice", "annotators_wanted": "02", "sample": 7.0, "finished": None}
    keys |= {"systems": [" bart "], "assignments": [{"annotator": 7.0, "state": ""}]}
    assert decode(ItemRecord, keys) == ItemRecord(
        ItemKind.PRACTICE, 2, False, ("bart",), 7, None, (AssignmentRecord(Person("7")),)
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"finished": 1}, '"finished" is "1", but must be true or false'),
        (
            {"sample": 2**31},
            '"sample" is "2147483648", but must be a whole number of at most 2,147,483,647',
        ),
        ({"draw_chance": 0}, '"draw_chance" is "0", but must be a number above 0'),
        ({"kind": "pilot"}, '"kind" is "pilot", but must be one of study, practice, check'),
        ({"systems": "bart"}, '"systems" is "bart", but must be a list'),
        ({"systems": ["bart", {}]}, '"systems" is "{}", but must be text'),
        ({"assignments": [{"annotator": "a"}, {}]}, 'assignment 2: "annotator" is missing'),
        ({"assignments": ["a"]}, 'assignment 1: "a" must be an object with named keys'),
        (
            {"assignments": [{"annotator": "a" * 151}]},
            'assignment 1: "annotator" has 151 characters, and the limit is 150',
        ),
    ],
)
def test_a_wrong_value_is_named_with_its_key_and_what_it_must_be(keys, message):
    with pytest.raises(NehrError) as refusal:
        decode(ItemRecord, keys)
    assert str(refusal.value) == message
