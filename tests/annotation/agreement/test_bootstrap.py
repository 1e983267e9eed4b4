import numpy as np
import pytest
from scipy import stats

from annotation.agreement.bootstrap import Bootstrap
from benchmarks.coverage import coverage
from tests.support.judged import INVENTED, RIGHT, entity, item, report_of


def test_intervals_cover_the_truth_about_95_times_in_100_at_50_documents():
    covered = coverage(documents=50, studies=400)
    assert set(covered) == {"kappa", "ac1", "fleiss", "alpha", "share", "weighted share"}
    # 400 studies measure a coverage of 95% to within about 2 points.
    assert all(0.91 <= share <= 0.98 for share in covered.values()), covered


def test_interval_of_a_mean_is_close_to_scipys():
    values = np.random.default_rng(0).exponential(size=80)
    expected = stats.bootstrap([values], np.mean, method="percentile", random_state=0)

    mean = Bootstrap(draws=10_000).mean(range(80), values, "")

    assert mean.interval == pytest.approx(tuple(expected.confidence_interval), abs=0.015)


def test_copies_of_an_entity_within_a_document_narrow_no_interval():
    values = [0, 1, 1, 0, 1, 1, 1, 0]
    once = Bootstrap().mean(range(8), values, "")
    copied = Bootstrap().mean(np.repeat(range(8), 50), np.repeat(values, 50), "")
    assert copied.interval == once.interval


def test_seed_decides_the_interval():
    def interval(seed):
        return Bootstrap(seed=seed).mean(range(40), np.sqrt(range(40)), "").interval

    assert interval(1) == interval(1) != interval(2)


def test_draws_without_a_kappa_are_dropped_and_counted():
    items = [item(entity(RIGHT, RIGHT)) for _ in range(9)] + [item(entity(INVENTED, INVENTED))]

    (pair,) = report_of(items).agreement["origin"].pairs

    assert pair.interval == (1, 1)
    assert pair.dropped_draws == pytest.approx(1000 * 0.9**10, abs=45)


@pytest.mark.parametrize(("documents", "warned"), [(29, True), (30, False)])
def test_fewer_than_30_documents_are_warned_of(documents, warned):
    assert bool(Bootstrap().mean(range(documents), range(documents), "").warning) == warned


def test_one_document_gives_a_figure_and_no_interval():
    mean = Bootstrap().mean([7, 7], [0, 100], "")
    assert (mean.value, mean.interval) == (50, None)
    assert "One document" in mean.warning
