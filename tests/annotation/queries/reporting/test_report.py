import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.actions.imports import import_files
from annotation.actions.samples import draw_sample
from annotation.errors import NotFound
from annotation.models import Entity, Label, Mark, TextReview, Verdict
from annotation.queries.reporting.report import ReportOptions, study_report
from annotation.sampling.plan import Design, Plan
from tests.support.cast import add_item, add_summary, finish
from tests.support.judged import INVENTED, RIGHT, WRONG


def report(study, run=None):
    return study_report(study, ReportOptions(run))


def labelled(study, cast, **fields):
    item = add_item(study, **fields)
    finish(item, cast.a1, INVENTED, RIGHT, RIGHT)
    finish(item, cast.a2, INVENTED, RIGHT, WRONG)
    return item


def pick(run, *selectors, **fields):
    summary = add_summary(run.study, run=run, **fields)
    for selector in selectors:
        summary.selections.create(selector=selector)
    return summary


def test_final_labels_follow_the_verdict_and_kappa_does_not(study, cast):
    item = labelled(study, cast)
    oslo = item.summary.entities.get(text="Oslo")
    Verdict.objects.create(entity=oslo, origin="inferable", usage="correct")
    Label.objects.filter(entity=oslo).update(origin="inferable", usage="correct")

    found = report(study)

    assert {origin: count.n for origin, count in found.entities.items()} == {
        "exact": 1,
        "variation": 0,
        "inferable": 1,
        "hallucination": 1,
    }
    assert found.agreement["usage"].pairs[0].confusion == [[1, 1], [0, 1]]


@pytest.mark.parametrize("kind", ["practice", "check"])
def test_practice_and_check_items_are_in_no_figure(study, cast, kind):
    labelled(study, cast)
    before = report(study)
    aside = labelled(study, cast, kind=kind)
    TextReview.objects.create(summary=aside.summary, annotator=cast.a1)
    assert report(study) == before


def test_labels_count_only_once_their_author_has_finished(study, cast):
    item = add_item(study)
    finish(item, cast.a1, INVENTED, RIGHT, RIGHT)
    finish(item, cast.a2, INVENTED, RIGHT, RIGHT)
    item.assignments.filter(annotator=cast.a2).update(state="lapsed")
    study.items.update(finished=False)

    found = report(study)

    assert list(found.counts.annotators) == ["a1"]
    assert found.counts.states["waiting"] == 3


def test_tagger_errors_and_preselected_answers_are_counted(study, cast):
    item = add_item(study)
    first = finish(item, cast.a1, "not_entity", RIGHT, RIGHT)
    finish(item, cast.a2, "not_entity", RIGHT, "unsure")
    first.labels.filter(entity__text="Bergen").update(
        corrected_start=20, corrected_end=34, suggested=True
    )
    for start in (2, 3):
        missed = Entity.objects.create(summary=item.summary, start=start, end=7, added=True)
        first.labels.create(entity=missed, origin="exact", usage="correct")
    Verdict.objects.create(entity=missed, origin="exact", usage="correct")

    found = report(study)

    expected = {"not_entity": 1, "corrected": 1, "added": 2, "added_confirmed": 1, "preselected": 1}
    assert expected.items() <= found.counts.states.items()
    assert found.systems[0].entities_per_summary.value == 3


def test_marks_count_only_with_their_authors_reading(study, cast):
    summary = add_summary(study)
    Mark.objects.create(summary=summary, annotator=cast.a1, start=0, end=5, labels=["Benign"])
    Mark.objects.create(summary=summary, annotator=cast.a2, start=0, end=5, labels=["Unwanted"])
    TextReview.objects.create(summary=summary, annotator=cast.a1)
    (found,) = report(study).summaries
    assert (found.n, found.pooled["worst"]["benign"]) == (1, 1)


def test_a_faithbench_batch_pools_with_its_readers_assumed_even_while_annotated_again(
    study, tmp_path
):
    def sample(number, score, **labels):
        span = {"summary_span": "Oslo", "summary_start": 0, "summary_end": 4}
        marks = [{"annotator_id": name, "label": said, **span} for name, said in labels.items()]
        texts = {"source": f"Source {number}.", "summary": "Oslo won."}
        metadata = {"summarizer": "theirs", "hhemv1": score}
        return {"sample_id": number, **texts, "annotations": marks, "metadata": metadata}

    samples = [
        sample(0, 0.2, x=["Unwanted.Instrinsic"], y=["Benign"]),
        sample(1, None, x=[]),
        sample(2, 0.8),
    ]
    (tmp_path / "batch.json").write_text(json.dumps({"samples": samples}))
    import_files(study, [tmp_path / "batch.json"])
    (before,) = report(study).summaries

    assert list(before.pooled["worst"].values()) == [1, 0, 0, 2, 0]
    assert list(before.pooled["mildest"].values()) == [0, 0, 1, 2, 0]
    assert (before.readers_assumed, before.label_agreement.pairs[0].n) == (3, 3)
    assert (before.detectors[0].result.f1.n, before.detectors[0].result.f1.value) == (2, 1)

    add_item(study, summary=study.summaries.earliest("pk"))
    assert report(study).summaries == (before,)


def test_tables_1_and_3_are_of_the_latest_run_that_generated_beside_imported_systems(study):
    first, second, _ = (study.runs.create(number=number) for number in (1, 2, 3))
    pick(first, "beam")
    pick(second, "min-nehr", "max-rouge", entities=("Oslo",), rouge1=40, rouge2=20, rouge_l=30)
    pick(second, entities=("50",))
    add_summary(study, system="theirs", entities=())
    add_summary(study, system="theirs", scored=False)

    latest = report(study)

    assert latest.run == 2
    rows = [(s.name, s.n, s.nehr.value, s.rouge2.value, s.unscored) for s in latest.systems]
    assert rows == [
        ("min-nehr", 1, 0, 20, 0),
        ("max-rouge", 1, 0, 20, 0),
        ("theirs", 1, None, None, 1),
    ]
    assert [system.name for system in report(study, run=1).systems] == ["beam", "theirs"]
    with pytest.raises(NotFound, match=r"no run 4\. Its runs are: 1, 2, 3"):
        report(study, run=4)


def label_all(study, annotator):
    for item in study.items.filter(finished=False):
        finish(item, annotator, *[RIGHT] * item.summary.entities.filter(to_label=True).count())


def test_a_selector_that_only_coincides_gets_no_row_in_table_4(study, cast):
    pick(study.runs.create(number=1), "beam", "min-nehr", "best-probability")
    draw_sample(study, Plan(Design.PAIRED, ("beam", "min-nehr"), annotators=1))
    label_all(study, cast.a1)
    assert report(study).usage.summaries == {"beam": 1, "min-nehr": 1}


def test_one_selectors_picks_in_two_runs_are_two_systems(study, cast):
    first, second = (study.runs.create(number=number) for number in (1, 2))
    repeated = pick(first, "beam")
    pick(second, "beam", document=repeated.document)
    pick(second, "beam")
    for run in (1, 2):
        draw_sample(study, Plan(Design.ALL, ("beam",), annotators=1, run=run))
    label_all(study, cast.a1)
    assert report(study).usage.summaries == {"beam (run 1)": 1, "beam (run 2)": 2}


def test_two_balanced_draws_from_the_same_summaries_give_one_weighted_table(study, cast):
    for _ in range(6):
        add_summary(study)
    for seed in (0, 1):
        draw_sample(study, Plan(Design.BALANCED, n=2, annotators=1, seed=seed))
    for item in study.items.all():
        finish(item, cast.a1, INVENTED, RIGHT)

    sampled, weighted = report(study).origins

    assert (sampled.n, sampled.outside.value) == (8, 50)
    assert (weighted.n, weighted.outside.value) == (8, pytest.approx(100 / 3))


def test_the_number_of_queries_does_not_grow_with_the_study(study, cast):
    run = study.runs.create(number=1)

    def queries_with_more(items):
        for _ in range(items):
            labelled(study, cast, summary=pick(run, "beam"))
            TextReview.objects.create(summary=add_summary(study), annotator=cast.a3)
        with CaptureQueriesContext(connection) as queries:
            report(study)
        return len(queries)

    assert queries_with_more(1) == queries_with_more(8)
