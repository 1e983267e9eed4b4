import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotation.actions.samples import draw_sample, take_back_sample
from annotation.actions.scores import store_scores
from annotation.errors import Conflict, NotFound
from annotation.models import Assignment, Entity, Item, Label, Sample, Selection, Summary
from annotation.queries.samples import preview_sample
from annotation.sampling.plan import Design, Plan
from pipeline import entities
from pipeline.errors import NehrError
from pipeline.nehr import score_entities
from tests.support.cast import SOURCE, SUMMARY, add_summary, finish
from tests.support.crowds import add_crowd
from tests.support.threads import at_once

OTHER = {"text": "Oslo greeted 9 ferries.", "entities": ("Oslo", "9")}


def add_summaries(study, count, **fields):
    return [add_summary(study, **fields) for _ in range(count)]


def add_pick(study, run, *selectors, **fields):
    run, _ = study.runs.get_or_create(number=run)
    summary = add_summary(study, run=run, position=Summary.objects.count(), **fields)
    Selection.objects.bulk_create(Selection(summary=summary, selector=s) for s in selectors)
    return summary


def add_with_given_entities(study, **fields):
    summary = add_summary(study, entities_given=True, scored=False, nehr=None, **fields)
    summary.entities.update(match="", source_start=None, source_end=None)
    return summary


def random_plan(n, **options):
    return Plan(Design.RANDOM, n=n, **options)


def chances(study):
    return sorted(study.items.values_list("draw_chance", flat=True), key=lambda c: c or 1)


def test_by_default_the_latest_min_nehr_picks_and_imported_summaries_go_up(study):
    add_pick(study, 1, "min-nehr")
    add_pick(study, 2, "beam")
    expected = {add_pick(study, 2, "min-nehr").pk, add_summary(study).pk}
    _, preview = draw_sample(study, Plan())
    assert set(study.items.values_list("summary", flat=True)) == expected
    assert "min-nehr picks of run 2, and the imported summaries of bart" in preview.scope
    assert set(Entity.objects.filter(to_label=True).values_list("summary", flat=True)) == expected


def test_draw_is_recorded(study):
    for _ in range(4):
        add_pick(study, 1, "beam")
    add_pick(study, 2, "beam")
    sample, _ = draw_sample(study, random_plan(3, selectors=("beam",), run=1, seed=7, annotators=3))
    assert (sample.design, sample.seed, sample.run.number, sample.eligible) == ("random", 7, 1, 4)
    assert sample.parameters.items() >= {"systems": ["beam"], "n": 3, "drawn": 3}.items()
    assert list(sample.items.values_list("annotators_wanted", "draw_chance")) == [(3, 0.75)] * 3


@pytest.mark.parametrize("plan", [Plan(), random_plan(2), Plan(Design.BALANCED, n=2)])
def test_repeating_a_draw_adds_nothing(study, plan):
    add_summaries(study, 5)
    draw_sample(study, plan)
    items = study.items.count()
    sample, preview = draw_sample(study, plan)
    assert (sample, study.items.count(), study.samples.count()) == (None, items, 1)
    assert "nothing is added" in preview.nothing_new


def test_further_draws_and_taking_them_back_keep_every_chance_true(study):
    add_summaries(study, 10)
    draw_sample(study, random_plan(2))
    draw_sample(study, random_plan(3, seed=1))
    assert chances(study) == [0.5] * 5
    draw_sample(study, Plan())
    assert chances(study) == [None] * 10
    take_back_sample(study, 3)
    take_back_sample(study, 2)
    assert chances(study) == [0.2] * 2


def test_draw_by_another_design_leaves_a_balanced_samples_chances_alone(study):
    add_summaries(study, 4)
    balanced, _ = draw_sample(study, Plan(Design.BALANCED, n=1))
    draw_sample(study, Plan())
    assert balanced.items.get().draw_chance == 0.25


def test_balanced_draw_stores_each_entitys_chance(study):
    add_summary(study)
    draw_sample(study, Plan(Design.BALANCED))
    asked = Entity.objects.filter(to_label=True).values_list("match", "draw_chance")
    assert sorted(asked) == [("exact", 0.5), ("none", None)]


def test_too_few_eligible_is_refused_with_the_numbers(study):
    add_summaries(study, 2)
    add_summaries(study, 3, entities=("Oslo",))
    with pytest.raises(NehrError) as refusal:
        draw_sample(study, Plan(Design.BALANCED, n=50))
    assert str(refusal.value) == (
        "Only 2 summaries are eligible, and 50 were asked for. Left out: 3 summaries without both "
        "an exact match and an unmatched entity. Ask for at most 2. Nothing was drawn."
    )
    assert not Sample.objects.exists()


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        (Plan(selectors=("max-rouge",)), "Run 1 has no picks .* with a reference. It has beam"),
        (Plan(systems=("t5",)), 'No summary of a system "t5" .* There are: bart'),
        (Plan(run=4), "has no run 4"),
        (Plan(Design.PAIRED, systems=("bart",)), "needs two selectors or systems"),
        (Plan(Design.HARD), "two detectors or more, and these summaries have only that of nehr"),
    ],
)
def test_plan_that_the_study_cannot_meet_names_what_it_has(study, plan, cause):
    add_pick(study, 1, "beam")
    add_summary(study)
    with pytest.raises(NehrError, match=cause):
        draw_sample(study, plan)


def test_identical_summaries_are_one_item_that_counts_for_all(study):
    pick = add_pick(study, 1, "beam", "min-nehr", "max-rouge")
    add_summary(study, document=pick.document, system="t5")
    draw_sample(study, Plan(Design.PAIRED))
    assert Item.objects.get().systems == ["beam", "max-rouge", "min-nehr", "t5"]


def test_text_that_is_up_is_credited_to_later_systems_and_runs(study):
    document = add_pick(study, 1, "min-nehr").document
    draw_sample(study, Plan())
    add_summary(study, document=document, system="t5")
    add_pick(study, 2, "min-nehr", document=document)
    draw_sample(study, Plan())
    assert Item.objects.get().systems == ["min-nehr", "min-nehr (run 2)", "t5"]


def test_summaries_without_entities_wait_for_a_scoring_run(study):
    add_summary(study, entities=(), scored=False)
    with pytest.raises(NehrError, match="`nehr run ferries --score-only`"):
        draw_sample(study, Plan())
    add_summary(study)
    _, preview = draw_sample(study, Plan())
    assert preview.items == 1
    assert "Left out: 1 summary not yet searched for entities." in preview.notes


@pytest.mark.parametrize("design", [Design.ALL, Design.BALANCED, Design.HARD])
def test_given_entities_go_straight_up_and_a_preview_stores_nothing(study, design):
    summary = add_with_given_entities(study, metadata={"hhemv1": 0.9})
    preview = preview_sample(study, Plan(design))
    assert not Entity.objects.exclude(match="").exists()
    assert not Item.objects.exists()
    _, made = draw_sample(study, Plan(design))
    assert made.draw.picks[0].entities == preview.draw.picks[0].entities
    matches = summary.entities.order_by("start").values_list("match", flat=True)
    assert list(matches) == ["none", "exact", "exact"]


def test_hard_cases_use_the_detectors_that_the_study_declares(study):
    study.detectors = [{"name": "risk", "direction": "hallucinated", "threshold": 3}]
    add_summary(study, metadata={"risk": 5})
    disputed = add_summary(study, metadata={"risk": 1})
    sample, _ = draw_sample(study, Plan(Design.HARD))
    assert Item.objects.get().summary == disputed
    assert [detector["name"] for detector in sample.parameters["detectors"]] == ["nehr", "risk"]


def test_a_study_with_an_open_crowd_link_is_not_told_to_invite_people(study):
    def asks_for_more():
        return "Invite more" in " ".join(preview_sample(study, Plan(annotators=9)).notes)

    add_summary(study)
    add_crowd(study, expires_at=timezone.now())
    assert asks_for_more()
    add_crowd(study)
    assert not asks_for_more()


def test_number_of_queries_does_not_grow_with_the_study(study):
    counts = []
    for size in (2, 30):
        add_summaries(study, size)
        with CaptureQueriesContext(connection) as queries:
            preview_sample(study, Plan(Design.BALANCED))
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_taking_back_frees_the_summaries_even_where_one_is_held(study, cast):
    add_summaries(study, 2)
    sample, _ = draw_sample(study, Plan(Design.BALANCED))
    Assignment.objects.create(item=sample.items.first(), annotator=cast.a1)
    assert take_back_sample(study, 1) == 2
    assert not Entity.objects.filter(to_label=True).exists()
    assert not Entity.objects.exclude(draw_chance=None).exists()
    with pytest.raises(NotFound):
        take_back_sample(study, 1)
    assert draw_sample(study, Plan())[1].entities == 6


@pytest.mark.parametrize("state", ["held", "done", "lapsed"])
def test_draw_with_any_label_cannot_be_taken_back(study, cast, state):
    add_summary(study)
    draw_sample(study, Plan())
    finish(Item.objects.get(), cast.a1, "unsure", "exact correct", "exact correct")
    Assignment.objects.update(state=state)
    with pytest.raises(Conflict):
        take_back_sample(study, 1)
    assert Label.objects.count() == 3


def test_draw_that_gave_half_of_a_later_pair_cannot_go_first(study):
    add_summary(study, document=add_summary(study).document, system="t5", **OTHER)
    draw_sample(study, Plan(systems=("bart",)))
    draw_sample(study, Plan(Design.PAIRED))
    with pytest.raises(Conflict, match="Take back draw 2 first"):
        take_back_sample(study, 1)


@pytest.mark.django_db(transaction=True)
def test_same_draw_from_several_admins_at_once_is_made_once(study):
    add_summaries(study, 8)
    at_once([lambda: draw_sample(study, random_plan(3))] * 4)
    assert (study.samples.count(), study.items.count()) == (1, 3)


@pytest.mark.django_db(transaction=True)
def test_item_asks_about_its_entities_though_a_worker_rescores_it_meanwhile(study):
    rescored = score_entities(SOURCE, SUMMARY, [entities.Entity("ferry", 2, 7, "PRODUCT")])
    for _ in range(15):
        summary = add_summary(study)
        scores = {summary.pk: rescored}
        at_once(
            [
                lambda: draw_sample(study, Plan()),
                lambda scores=scores: store_scores(study.pk, None, scores),
            ]
        )
        assert list(summary.entities.order_by("start").values_list("text", "to_label")) in (
            [("ferry", True)],
            [("50", True), ("Bergen", True), ("Oslo", True)],
        )
