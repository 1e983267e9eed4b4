import hashlib
import io
import json
import zipfile

import pytest
from django.conf import settings
from django.core.management import call_command

from annotation.actions.detectors import declare_detector
from annotation.actions.imports import import_files, import_into
from annotation.actions.samples import draw_sample
from annotation.actions.snapshots import take_snapshot
from annotation.agreement.detectors import Detector, Direction
from annotation.agreement.pooling import BinaryRule, Pooling, Severity
from annotation.errors import Conflict
from annotation.models import Entity, Label, Mark, Run, Selection, Study, TextReview, Verdict
from annotation.queries.reporting.report import ReportOptions, study_report
from annotation.queries.snapshots import named_snapshot
from annotation.sampling.plan import Design, Plan
from pipeline.errors import NehrError
from tests.support.cast import add_item, add_summary, finish
from tests.support.judged import INVENTED, RIGHT, WRONG


@pytest.fixture
def worked(study, cast):
    """The demo study's runs and labels, and one of everything that it lacks."""
    import_files(study, [settings.ASSETS / "fixtures" / "demo" / "study.jsonl"])
    for _ in range(5):
        add_summary(study, system="drawn")
    sample, _ = draw_sample(study, Plan(Design.BALANCED, systems=("drawn",), n=3, seed=7))
    for item, second in zip(sample.items.all(), (RIGHT, WRONG, "unsure"), strict=True):
        finish(item, cast.a1, INVENTED, RIGHT)
        finish(item, cast.a2, INVENTED, second)
    finish(add_item(study, kind="check"), cast.a1, RIGHT, RIGHT, RIGHT)
    item = add_item(study, 1, add_summary(study, metadata={"judge": "0.9"}))
    work = finish(item, cast.a3, INVENTED, RIGHT, RIGHT)
    work.labels.filter(origin="exact").update(usage="incorrect", suggested=True)
    missed = Entity.objects.create(summary=item.summary, text="ferry", start=2, end=7, added=True)
    work.labels.create(entity=missed, origin="exact", usage="correct")
    Verdict.objects.create(entity=missed, origin="exact", usage="correct", adjudicator=cast.admin)
    Mark.objects.create(summary=item.summary, annotator=cast.a3, start=0, end=5, labels=["Benign"])
    TextReview.objects.create(summary=item.summary, annotator=cast.a3)
    declare_detector(study, Detector("judge", Direction.HALLUCINATED, 0.7))
    study.guidelines = "Ask *first*."
    study.save()
    return study


def take(study, name="paper", pseudonyms=False):
    return take_snapshot(study, name, ReportOptions(), pseudonyms)


def unpacked(snapshot):
    with zipfile.ZipFile(io.BytesIO(snapshot.archive)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def imported(files, folder):
    with zipfile.ZipFile(folder / "paper.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    import_into("elsewhere", [folder / "paper.zip"])
    return Study.objects.get(slug="elsewhere")


@pytest.mark.parametrize("pseudonyms", [False, True])
def test_an_imported_snapshot_gives_the_same_report(worked, tmp_path, pseudonyms):
    files = unpacked(take(worked, pseudonyms=pseudonyms))
    elsewhere = imported(files, tmp_path)

    report = study_report(elsewhere, ReportOptions())

    assert report.as_json() == files["report.json"].decode()
    assert (
        report.origins[-1].weighted and report.summaries[0].detectors[-1].detector.name == "judge"
    )
    assert elsewhere.guidelines == "Ask *first*."


def report_by_command(*arguments):
    printed = io.StringIO()
    call_command("report", *arguments, "--format", "json", stdout=printed)
    return json.loads(printed.getvalue())


def test_an_imported_snapshot_gives_the_report_of_its_own_options(worked, tmp_path):
    later = Run.objects.create(study=worked, number=9)
    pick = add_summary(worked, run=later, position=0, strategy="beam")
    Selection.objects.create(summary=pick, selector="beam")
    flags = ("--pooling", "mildest", "--hallucinated-from", "benign", "--run", "1")
    call_command("snapshot", worked.slug, "paper", *flags, stdout=io.StringIO())
    files = unpacked(named_snapshot(worked, "paper"))
    own = json.loads(files["report.json"])
    elsewhere = imported(files, tmp_path)

    assert (own["run"], *own["binary_rule"].values()) == (1, "mildest", "benign")
    assert report_by_command("elsewhere") == own
    asked = ReportOptions.parse(elsewhere, {"pooling": "worst"})
    assert asked == ReportOptions(1, BinaryRule(Pooling.WORST, Severity.BENIGN))
    Run.objects.create(study=elsewhere, number=10, started_here=True)
    assert ReportOptions.parse(elsewhere, {}).run is None


def test_a_study_with_documents_keeps_its_rule_when_a_snapshot_joins_it(study, tmp_path):
    add_summary(study)
    snapshot = take_snapshot(study, "paper", ReportOptions(rule=BinaryRule(Pooling.MILDEST)), False)
    add_summary(Study.objects.create(slug="elsewhere"))

    assert ReportOptions.parse(imported(unpacked(snapshot), tmp_path), {}) == ReportOptions()


def test_it_holds_the_tables_models_seeds_and_methods_under_checksums(worked):
    snapshot = take(worked)
    files = unpacked(snapshot)

    assert snapshot.checksum == hashlib.sha256(snapshot.archive).hexdigest()
    sums = files.pop("SHA256SUMS").decode().splitlines()
    assert sums == [f"{hashlib.sha256(data).hexdigest()}  {name}" for name, data in files.items()]
    assert {"tables/table4.tex", "tables/table3.csv", "plots/kappa.svg", "report.md"} <= set(files)
    manifest = json.loads(files["nehr-snapshot.json"])
    generator = worked.runs.get(number=1).configuration["generator"]
    assert manifest["runs"][0]["configuration"]["generator"] == generator
    assert manifest["samples"][-1]["seed"] == 7
    for fact in (
        generator,
        "drew 3 of the 5 summaries of drawn",
        "(seed 7)",
        "simulated",
        "preselected",
    ):
        assert fact in files["methods.txt"].decode()


def test_pseudonyms_hide_every_name_and_move_no_figure(worked, cast):
    cast.a1.username = "Ingrid-Vold"
    cast.a1.save()
    named, hidden = unpacked(take(worked)), unpacked(take(worked, "shared", pseudonyms=True))

    def figures(files):
        pairs = json.loads(files["report.json"])["agreement"]["origin"]["pairs"]
        return sorted(
            (*pair["interval"], round(pair["kappa"], 12)) for pair in pairs if pair["interval"]
        )

    assert b"Ingrid" in named["report.md"]
    assert not [name for name, content in hidden.items() if b"Ingrid" in content]
    assert figures(named) == figures(hidden)


def test_it_never_changes_and_its_name_is_not_taken_again(study, cast):
    finish(add_item(study, 1), cast.a1, INVENTED, RIGHT, RIGHT)
    before = bytes(take(study).archive)
    Label.objects.update(usage="incorrect")
    with pytest.raises(Conflict, match="never changes"):
        take(study)
    assert bytes(named_snapshot(study, "paper").archive) == before


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"data.jsonl": b'{"source": "Other."}\n'}, "data.jsonl doesn't match its checksum"),
        ({"report.json": b"{}"}, "report.json doesn't match its checksum"),
        ({"report.md": None}, "report.md is missing"),
        ({"SHA256SUMS": None}, "SHA256SUMS is missing"),
    ],
)
def test_a_changed_snapshot_is_not_imported(study, tmp_path, damage, cause):
    add_summary(study)
    files = {name: data for name, data in (unpacked(take(study)) | damage).items() if data}
    with pytest.raises(NehrError, match=f"paper.zip.*{cause}"):
        imported(files, tmp_path)
    assert not Study.objects.filter(slug="elsewhere").exists()


def test_a_name_that_no_address_could_hold_is_refused(study):
    with pytest.raises(NehrError, match="can't name a snapshot"):
        take(study, "../paper")
