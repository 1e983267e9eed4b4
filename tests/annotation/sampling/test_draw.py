import random
from collections import Counter

import pytest

from annotation.agreement.detectors import Detector, Direction
from annotation.sampling.chances import Reach, inclusion_chance
from annotation.sampling.draw import Obstacle, draw
from annotation.sampling.plan import Design, Plan
from annotation.sampling.pool import PoolEntity, StoredItem, StoredSummary, gather
from pipeline.errors import NehrError

SEEDS = range(2000)
# Four standard errors of a share at its widest.
TOLERANCE = 4 * (0.25 / len(SEEDS)) ** 0.5


def summary(number, system="a", text=None, exact=1, unmatched=1, **fields):
    sides = [True] * exact + [False] * unmatched
    entities = tuple(PoolEntity(100 * number + i, i, i + 1, side) for i, side in enumerate(sides))
    fields = {"document": f"d{number}", "entities": entities, **fields}
    return StoredSummary(number, text=text or f"By {system}.", system=system, **fields)


def drawn(summaries, design, items=(), systems=("a",), **options):
    plan = Plan(design, systems=systems, **options)
    return draw(gather(summaries, items, plan), plan)


def documents(result):
    return [pick.entry.summary.document for pick in result.picks]


def as_items(result):
    return [StoredItem(0, p.entry.summary.document, p.entry.summary.text) for p in result.picks]


def test_draw_depends_on_the_seed_and_not_on_ids_or_order():
    summaries = [summary(n) for n in range(40)]
    renumbered = [summary(900 - n, document=f"d{n}") for n in range(40)]
    random.Random(1).shuffle(renumbered)
    first = documents(drawn(summaries, Design.RANDOM, n=8, seed=3))
    assert documents(drawn(renumbered, Design.RANDOM, n=8, seed=3)) == first
    assert set(documents(drawn(summaries, Design.RANDOM, n=8, seed=4))) != set(first)


def test_every_summary_is_drawn_as_often_as_any_other():
    summaries = [summary(n) for n in range(10)]
    draws = (documents(drawn(summaries, Design.RANDOM, n=3, seed=seed)) for seed in SEEDS)
    counts = Counter(document for chosen in draws for document in chosen)
    assert [counts[f"d{n}"] / len(SEEDS) for n in range(10)] == pytest.approx(
        [0.3] * 10, abs=TOLERANCE
    )


def test_balanced_design_takes_equally_many_of_each_side():
    summaries = [summary(1, exact=5, unmatched=2), summary(2, exact=1, unmatched=4)]
    summaries += [summary(3, unmatched=0), summary(4, exact=0), summary(5, exact=0, unmatched=0)]
    result = drawn(summaries, Design.BALANCED)
    sides = {
        pick.entry.summary.id: Counter(
            entity.exact for entity in pick.entry.summary.entities if entity.id in pick.entities
        )
        for pick in result.picks
    }
    assert sides == {1: {True: 2, False: 2}, 2: {True: 1, False: 1}}
    assert result.left_out == {Obstacle.UNBALANCED: 3}


def test_each_entity_is_drawn_as_often_as_its_recorded_chance_says():
    summaries = [summary(1, exact=5, unmatched=2), summary(2, exact=1, unmatched=4), summary(3)]
    times, chances = Counter(), {}
    for seed in SEEDS:
        result = drawn(summaries, Design.BALANCED, n=2, seed=seed)
        for pick in result.picks:
            times.update(pick.entities.keys())
            rate = result.drawn / result.eligible
            chances |= {entity: rate * chance for entity, chance in pick.entities.items()}
    assert len(chances) == 14
    assert chances[100] == pytest.approx(2 / 3 * 2 / 5)
    assert {e: times[e] / len(SEEDS) for e in chances} == pytest.approx(chances, abs=TOLERANCE)


def test_weights_from_two_overlapping_draws_add_up_to_each_part_of_the_pool():
    early = [summary(n) for n in range(8)]
    later = [*early, *(summary(n) for n in range(8, 20))]
    weights = Counter()
    for seed in SEEDS:
        first = drawn(early, Design.RANDOM, n=3, seed=seed)
        second = drawn(later, Design.RANDOM, as_items(first), n=9, seed=seed + len(SEEDS))
        results = dict(enumerate((first, second)))
        reaches = [
            Reach(number, r.drawn / r.eligible, frozenset(e.fingerprint for e in r.passed_over))
            for number, r in results.items()
        ]
        for number, result in results.items():
            for entry in (pick.entry for pick in result.picks):
                chance = inclusion_chance(entry.fingerprint, number, reaches)
                weights[entry.summary.id < 8] += 1 / chance / len(SEEDS)
    assert weights == pytest.approx({True: 8, False: 12}, rel=0.02)


def test_paired_design_takes_whole_documents_and_labels_identical_summaries_once():
    summaries = [
        *(summary(1), summary(2, "b", document="d1")),
        *(summary(3, text="Same."), summary(4, "b", text="Same.", document="d3")),
        summary(5),
    ]
    result = drawn(summaries, Design.PAIRED, systems=("a", "b"))
    items = sorted((p.entry.summary.document, p.entry.item_systems(None)) for p in result.picks)
    assert items == [("d1", ["a"]), ("d1", ["b"]), ("d3", ["a", "b"])]
    assert (result.drawn, result.left_out) == (2, {Obstacle.INCOMPLETE: 1})


@pytest.mark.parametrize(
    ("qualities", "new_items", "left_out"),
    [
        ({}, 1, {}),
        ({"whole": False}, 0, {Obstacle.PARTLY_ASKED: 1}),
        ({"for_study": False}, 0, {Obstacle.SET_ASIDE: 1}),
    ],
)
def test_pair_uses_an_existing_item_only_if_all_of_it_counts(qualities, new_items, left_out):
    summaries = [summary(1), summary(2, "b", document="d1")]
    items = [StoredItem(1, "d1", "By a.", **qualities)]
    result = drawn(summaries, Design.PAIRED, items, systems=("a", "b"))
    assert (len(result.picks), result.left_out) == (new_items, left_out)


def test_hard_cases_are_those_with_the_most_even_vote():
    detectors = (
        *(Detector(name, Direction.CONSISTENT, 0.5) for name in "pqr"),
        Detector("s", Direction.HALLUCINATED, 0),
    )
    scores = {
        1: [0.9, 0.9, 0.9, 0],  # None votes hallucinated.
        2: [0.9, 0.9, 0.9, 25],  # One of four.
        3: [0.9, 0.9, 0.1, 25],  # Two of four.
        4: [0.9, 0.1, 0.1],  # Two of three.
        5: [0.1],
    }
    summaries = [summary(n, scores=dict(zip("pqrs", s, strict=False))) for n, s in scores.items()]
    result = drawn(summaries, Design.HARD, n=2, detectors=detectors)
    assert sorted(documents(result)) == ["d3", "d4"]
    assert result.left_out == {Obstacle.UNANIMOUS: 1, Obstacle.FEW_VOTES: 1}


def test_copy_with_entities_stands_for_an_identical_one_without():
    summaries = [summary(1, text="Same.", tagged=False), summary(2, "b", "Same.", document="d1")]
    (pick,) = drawn(summaries, Design.ALL).picks
    assert pick.entry.summary.id == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"design": Design.ALL, "n": 3}, "takes no n"),
        ({"design": Design.RANDOM}, "needs n"),
        ({"detectors": (Detector("p", Direction.CONSISTENT, 0.5),)}, 'Only the design "hard"'),
    ],
)
def test_plan_that_contradicts_itself_is_refused(options, cause):
    with pytest.raises(NehrError, match=cause):
        Plan(**options)
