"""A study's snapshots, and what a new one records of how the study was made."""

from django.db.models import QuerySet
from django.db.models.functions import Length

from annotation.errors import NotFound
from annotation.models import Sample, Snapshot, Study
from annotation.queries.reporting.item_systems import asked_systems
from annotation.reporting.facts import RunFacts, SampleFacts, StudyFacts


def snapshots_of(study: Study) -> QuerySet[Snapshot]:
    """The latest first, with their `size`. An archive is read only when it is asked for."""
    return study.snapshots.defer("archive").annotate(size=Length("archive")).order_by("-pk")


def named_snapshot(study: Study, name: str) -> Snapshot:
    if snapshot := snapshots_of(study).filter(name=name).first():
        return snapshot
    raise NotFound(f'The study "{study.slug}" has no snapshot "{name}".')


def study_facts(study: Study) -> StudyFacts:
    runs = study.runs.order_by("number")
    return StudyFacts(
        documents=study.documents.count(),
        runs=[RunFacts(run.number, run.configuration, run.provenance) for run in runs],
        samples=list(map(_sample_facts, study.samples.select_related("run").order_by("number"))),
    )


def _sample_facts(sample: Sample) -> SampleFacts:
    return SampleFacts(
        number=sample.number,
        design=sample.design,
        systems=asked_systems(sample),
        run=sample.run.number if sample.run else None,
        seed=sample.seed,
        eligible=sample.eligible,
        drawn=sample.parameters.get("drawn"),
        annotators=sample.parameters.get("annotators"),
        detectors=sample.parameters.get("detectors") or [],
    )
