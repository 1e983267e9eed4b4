import pytest

from annotation.agreement.judged import Outcome
from annotation.records.types import LabelRecord, Person
from tests.support.judged import INVENTED, RIGHT, WRONG, answer, entity, item, report_of


def test_empty_study_says_that_there_are_no_labels():
    origin = report_of().agreement["origin"]
    assert (origin.pairs, origin.fleiss, origin.alpha) == ((), None, None)
    assert "No labels" in origin.undefined


def test_one_annotator_is_not_enough():
    origin = report_of([item(entity(RIGHT), entity(INVENTED))]).agreement["origin"]
    assert (origin.pairs, origin.alpha) == ((), None)
    assert "One annotator" in origin.undefined


def test_annotators_with_nothing_in_common_are_listed_with_that_reason():
    origin = report_of([item(entity(RIGHT)), item(entity(None, INVENTED))]).agreement["origin"]
    (pair,) = origin.pairs
    assert (pair.n, pair.observed, pair.kappa, pair.interval, pair.ac1) == (0, *[None] * 4)
    assert "in common" in pair.undefined and "in common" in origin.undefined


def test_a_single_class_has_observed_agreement_and_no_kappa():
    usage = report_of([item(entity(RIGHT, RIGHT)) for _ in range(3)]).agreement["usage"]
    (pair,) = usage.pairs
    assert (pair.observed, pair.ac1, pair.kappa, pair.interval) == (1, 1, None, None)
    assert pair.undefined == usage.undefined == 'One class only: every label is "correct".'


def test_each_axis_compares_its_own_part_of_an_answer():
    report = report_of([item(entity(RIGHT, "variation correct"), entity(WRONG, INVENTED))])
    observed = {axis: found.pairs[0].observed for axis, found in report.agreement.items()}
    assert observed == {"origin": 0, "in_document": 0.5, "usage": 1}


@pytest.mark.parametrize(
    "other",
    [entity(RIGHT, "unsure"), entity("not_entity", RIGHT), entity(RIGHT, INVENTED, added=True)],
)
def test_unsure_not_an_entity_and_added_entities_stay_out_of_kappa(other):
    origin = report_of([item(entity(RIGHT, RIGHT), other)]).agreement["origin"]
    assert (origin.pairs[0].n, origin.alpha_estimate.n) == (1, 1)


def test_an_answer_changed_after_seeing_others_counts_as_it_first_stood():
    labels = (
        LabelRecord(Person("a1"), answer(RIGHT), answer(RIGHT)),
        LabelRecord(Person("a2"), answer(RIGHT), independent=answer(INVENTED)),
    )
    report = report_of([item(entity()._replace(outcome=Outcome(labels)))])
    assert report.agreement["origin"].pairs[0].observed == 0
    assert report.counts.states["revised"] == 1


def test_agreement_is_also_given_for_unmatched_entities_by_type_and_by_system():
    easy, hard = (
        entity(RIGHT, RIGHT, type="GPE"),
        entity(RIGHT, INVENTED, type="DATE", match="none"),
    )
    report = report_of([item(easy, systems=("beam", "min-nehr")), item(hard, systems=("beam",))])

    def observed(by_axis):
        return by_axis["origin"].pairs[0].observed

    assert observed(report.agreement_unmatched) == 0
    assert {k: observed(v) for k, v in report.agreement_by_type.items()} == {"DATE": 0, "GPE": 1}
    by_system = {k: observed(v) for k, v in report.agreement_by_system.items()}
    assert by_system == {"beam": 0.5, "min-nehr": 1}
    assert report.agreement["origin"].pairs[0].n == 2
