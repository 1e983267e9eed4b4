import pytest
from django.db import IntegrityError

from annotation.models import Label
from annotation.records.labels import Answer, FinalLabel, Origin, Status, Usage
from annotation.records.panel import final_label
from pipeline.errors import NehrError
from tests.support.cast import add_item, finish

EXACT = Answer(origin=Origin.EXACT, usage=Usage.CORRECT)
MISUSED = Answer(origin=Origin.EXACT, usage=Usage.INCORRECT)
VARIATION = Answer(origin=Origin.VARIATION, usage=Usage.CORRECT)
INVENTED = Answer(origin=Origin.HALLUCINATION, usage=Usage.INCORRECT)
UNSURE = Answer(Status.UNSURE)
NOT_ENTITY = Answer(Status.NOT_ENTITY)

IMPOSSIBLE = [
    ("answered", "hallucination", "correct"),
    ("answered", "exact", ""),
    ("unsure", "exact", "correct"),
    ("answered", "invented", "incorrect"),
]


@pytest.mark.parametrize(
    ("answers", "status", "origin", "usage"),
    [
        ([EXACT], "answered", "exact", "correct"),
        ([EXACT, VARIATION], "answered", None, "correct"),
        ([MISUSED, EXACT, INVENTED], "answered", "exact", "incorrect"),
        ([EXACT, UNSURE], "answered", None, None),
        ([EXACT, UNSURE, UNSURE], "answered", None, None),
        ([EXACT, EXACT, NOT_ENTITY], "answered", "exact", "correct"),
        ([EXACT, NOT_ENTITY], "answered", None, None),
        ([EXACT, NOT_ENTITY, NOT_ENTITY], "not_entity", None, None),
    ],
)
def test_each_axis_is_settled_by_a_strict_majority_of_all(answers, status, origin, usage):
    assert final_label(answers, None, finished=True) == FinalLabel(status, origin, usage)


def test_verdict_overrules_a_unanimous_team():
    assert final_label([EXACT, EXACT], INVENTED, finished=True).origin == "hallucination"


def test_no_final_label_while_answers_are_due():
    assert final_label([EXACT, EXACT], None, finished=False) is None


def test_added_entity_waits_for_a_verdict():
    assert not final_label([EXACT], None, finished=True, added=True).resolved


@pytest.mark.parametrize("values", IMPOSSIBLE)
def test_impossible_answer_cannot_be_made(values):
    with pytest.raises(NehrError):
        Answer.parse(*values)


@pytest.mark.parametrize(("status", "origin", "usage"), IMPOSSIBLE)
def test_impossible_answer_cannot_be_stored(study, cast, status, origin, usage):
    finish(add_item(study), cast.a1, *["exact correct"] * 3)
    with pytest.raises(IntegrityError):
        Label.objects.update(status=status, origin=origin, usage=usage)
