"""A study's report, from the database."""

import gc
import hashlib
import pickle
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from annotation.agreement.pooling import BinaryRule, Pooling, Severity
from annotation.models import Study
from annotation.queries.reporting.study_data import study_data
from annotation.storage.loading import Rename

if TYPE_CHECKING:
    from annotation.agreement.report import Report

_REPORTS_KEPT = 8
_kept: dict[bytes, "Report"] = {}


@dataclass(frozen=True, slots=True)
class ReportOptions:
    run: int | None = None
    """For Tables 1 and 3. What people judged is reported whole, whichever run it came from."""
    rule: BinaryRule = field(default_factory=BinaryRule)

    @classmethod
    def parse(cls, study: Study, given: Mapping[str, Any]) -> "ReportOptions":
        """From checked flags or parameters. One that is absent takes the study's default."""
        usual = {**asdict(BinaryRule()), "run": None, **study.report_defaults}
        if usual["run"] and study.runs.filter(started_here=True).exists():
            usual["run"] = None  # Whoever starts a run expects to see it.
        chosen = {name: given.get(name) or value for name, value in usual.items()}
        rule = BinaryRule(Pooling(chosen["pooling"]), Severity(chosen["hallucinated_from"]))
        return cls(chosen["run"], rule)


def study_report(study: Study, options: ReportOptions, rename: Rename | None = None) -> "Report":
    with _no_garbage_collection():
        from annotation.agreement.report import build_report  # Loads numpy.

        return build_report(study_data(study, options.run, rename), options.rule)


def kept_report(study: Study, options: ReportOptions) -> "Report":
    """`study_report`, computed again only if anything that it is made from has changed."""
    with _no_garbage_collection():
        from annotation.agreement.report import build_report

        made_from = study_data(study, options.run), options.rule
        key = hashlib.sha256(pickle.dumps(made_from)).digest()
        report = _kept.get(key) or build_report(*made_from)
    _kept[key] = report
    for oldest in list(_kept)[:-_REPORTS_KEPT]:
        _kept.pop(oldest, None)
    return report


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    gc.disable()  # A large study is millions of live objects, which it would search in vain.
    try:
        yield
    finally:
        gc.enable()
