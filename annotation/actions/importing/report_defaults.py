"""Makes a study that was imported from a snapshot give that snapshot's report."""

from collections.abc import Mapping

from annotation.agreement.pooling import HALLUCINATED_FROM, Pooling
from annotation.models import Study
from annotation.queries.reporting.system_scores import runs_with_picks
from annotation.wording import quoted
from pipeline.errors import NehrError


def adopt_report_options(study: Study, options: Mapping[str, str]) -> None:
    defaults: dict[str, str | int] = {}
    for name, known in (("pooling", list(Pooling)), ("hallucinated_from", HALLUCINATED_FROM)):
        if name in options:
            if options[name] not in known:
                raise NehrError(
                    f"The snapshot's report has an unknown {name}: {quoted(options[name])}."
                )
            defaults[name] = options[name]
    # The latest run is the default anyway, and must give way to the next.
    for number in runs_with_picks(study).values_list("number", flat=True)[1:]:
        if str(number) == options.get("run"):
            defaults["run"] = number
    study.report_defaults = defaults
    study.save(update_fields=["report_defaults"])
