import random

import pytest
from sklearn.metrics import roc_auc_score

from benchmarks.support.__main__ import auroc
from benchmarks.support.cache import CachedModels
from benchmarks.support.cases import Case, Checked, check, read_ragtruth
from benchmarks.support.fitting import cross_validated, fit, support_of
from benchmarks.xent import Outcome
from pipeline import NehrError
from pipeline.method import GivenSummary, Method
from pipeline.models import Models
from pipeline.support import Signals


def checked(source, entailment, is_marked):
    case = Case(source, GivenSummary("Fog."), is_marked, ((0, 3),) if is_marked else ())
    return Checked(case, None, {(0, 4): Signals(entailment, 0, 0, 0, 0)})


def noisy_summaries():
    draw = random.Random(0)
    return [checked(f"{n // 4}", draw.gauss(-2 * (n % 4 == 0), 1), n % 4 == 0) for n in range(160)]


def test_auroc_is_scikit_learns_with_ties():
    draw = random.Random(0)
    outcomes = [Outcome(f"{n // 3}", False, draw.random() < 0.4) for n in range(60)]
    scores = [draw.randrange(6) - outcome.actual for outcome in outcomes]

    expected = roc_auc_score([not outcome.actual for outcome in outcomes], scores)
    assert auroc(outcomes, scores).value == pytest.approx(expected)


def test_fitted_threshold_errs_as_often_on_the_rare_kind_as_on_the_common():
    summaries = noisy_summaries()
    weights = fit(summaries)

    alarms = [(s.case.is_hallucinated, support_of(s, weights) < 0.5) for s in summaries]
    misses, false_alarms = alarms.count((True, False)), alarms.count((False, True))
    assert misses / 40 == pytest.approx(false_alarms / 120, abs=0.03)
    assert misses < 10


def test_a_sources_own_labels_do_not_reach_its_cross_validated_scores():
    others = noisy_summaries()
    clean, marked = (
        cross_validated([checked("own", 5, label)] * 8 + others) for label in (False, True)
    )

    assert clean[:8] == marked[:8]
    assert clean[8:] != marked[8:]


def test_a_cached_run_gives_the_same_signals_and_loads_no_model(tiny_preset, tmp_path, monkeypatch):
    cases = [[Case("Omar saw Oslo. It rained.", GivenSummary("Priya saw Rome. Omar left."))]]

    def run(models):
        return check(Method(tiny_preset, models), cases)

    plain, first = run(Models()), run(CachedModels(tmp_path / "answers"))
    monkeypatch.delattr(Models, "_get")
    assert plain == first == run(CachedModels(tmp_path / "answers"))


def test_a_row_without_spans_is_refused_by_its_line(tmp_path):
    file = tmp_path / "rows.jsonl"
    file.write_text('{"source": "A.", "summary": "B.", "spans": []}\n{"source": "A."}\n')

    with pytest.raises(NehrError, match="line 2"):
        read_ragtruth(file)
