"""The pages of runs, and the candidate explorer."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from annotation.actions import jobs
from annotation.actions.workers import record_heartbeat
from annotation.models import Run, Selection, Worker
from tests.support.browser import assert_accessible
from tests.support.cast import add_summary, client_of
from tests.support.jobs import add_document, import_summary, start_scoring, states

RUNS = "/studies/ferries/runs/"


def text_of(user, url):
    response = client_of(user).get(url)
    assert response.status_code == 200
    return " ".join(response.content.decode().split())


def post(user, url, **fields):
    return client_of(user).post(url, fields, format="multipart", follow=True)


@pytest.fixture
def queued(study):
    for _ in range(4):
        import_summary(add_document(study), spans=[(0, 4)])
    return start_scoring(study)


@pytest.fixture
def explored(study):
    """The address of a document with four candidates, the last a repeat of the first."""
    run = Run.objects.create(study=study, number=1)
    document = add_document(study, "The ferry left Bergen with forty people for Oslo.")
    for position, (text, entities, log_probability, selectors) in enumerate(
        [
            ("50 left <b>Bergen</b>.", ["50", "Bergen"], -2, ["beam", "best-probability"]),
            ("Oslo awaits.", ["Oslo"], -9, []),
            ("40 left Bergen.", ["40", "Bergen"], -4, ["min-nehr"]),
            ("50 left <b>Bergen</b>.", ["50", "Bergen"], -2, []),
        ]
    ):
        fields = {"run": run, "position": position, "log_probability": log_probability}
        summary = add_summary(study, text, entities, document=document, strategy="sample", **fields)
        Selection.objects.bulk_create(Selection(summary=summary, selector=s) for s in selectors)
    chosen = run.candidates.filter(position=2)
    chosen.update(nehr=0)
    forty = {"match": "variation", "rule": "number", "source_start": 27, "source_end": 32}
    chosen.get().entities.filter(text="40").update(**forty)
    return f"{RUNS}1/documents/{document.pk}/"


def test_an_admin_starts_a_run_and_is_told_that_no_worker_is_alive(study, cast):
    add_document(study)

    page = post(cast.admin, RUNS, preset="paper", seed=5, entailment="on", ner="/tmp/model.pt")

    asked = study.runs.get().configuration
    assert (len(asked["candidates"]), asked["seed"], asked["entailment"]) == (77, 5, True)
    assert asked["ner"] == "flair/ner-english-ontonotes-large"
    assert "No worker is alive. Start one with <code>nehr worker</code>" in page.content.decode()


def test_fast_precision_makes_a_run_of_its_own_and_is_named_in_the_list(study, cast):
    add_document(study)

    post(cast.admin, RUNS, preset="quick")
    post(cast.admin, RUNS, preset="quick", fast="on")

    runs = study.runs.order_by("number")
    assert [run.configuration["precision"] for run in runs] == ["float32", "fast"]
    assert client_of(cast.admin).get(RUNS).text.count("seed 0, fast precision") == 1


def test_only_an_admin_starts_a_run_and_only_from_a_preset(study, cast):
    add_document(study)

    assert post(cast.researcher, RUNS, preset="quick").status_code == 403
    assert "Select a valid choice" in post(cast.admin, RUNS, preset="/tmp/model").content.decode()
    assert "no imported summaries" in post(cast.admin, RUNS, preset="quick", score_only="on").text
    assert not study.runs.exists()


def test_a_broken_presets_file_leaves_the_runs_readable(queued, cast, tmp_path, monkeypatch):
    (tmp_path / "presets.toml").write_text("[oops")
    monkeypatch.setenv("NEHR_PRESETS", str(tmp_path / "presets.toml"))

    page = text_of(cast.admin, RUNS)

    assert "not valid TOML" in page and "Run 1" in page


def test_the_run_page_shows_time_left_device_failures_and_cuts(queued, cast):
    record_heartbeat("gpu-box:1", "cuda:0 (A100)")
    with jobs.finishing(jobs.claim_next_job("gpu-box:1"), "It was cut."):
        queued.jobs.filter(state="done").update(started_at=timezone.now() - timedelta(minutes=10))
    jobs.fail_job(jobs.claim_next_job("gpu-box:1"), "It <broke>.")
    jobs.claim_next_job("gpu-box:1")

    page = text_of(cast.researcher, f"{RUNS}1/")

    for words in ("1 of 4", "About 15 min", "cuda:0 (A100)", "It &lt;broke&gt;.", "1 source</a>"):
        assert words in page
    assert "Cancel the run" not in page
    failed = text_of(cast.researcher, f"{RUNS}1/?only=failed")
    assert ">d2</a>" in failed and ">d1</a>" not in failed


def test_a_run_says_when_it_waits_for_another(queued, cast):
    record_heartbeat("box:1", "cpu")

    assert "Waiting behind 4 jobs of other runs" in post(cast.admin, RUNS, preset="quick").text


def test_an_admin_cancels_and_retries(queued, cast):
    post(cast.admin, f"{RUNS}1/cancel/")
    assert set(states(queued)) == {"cancelled"}

    post(cast.admin, f"{RUNS}1/retry/")
    assert set(states(queued)) == {"queued"}


def test_workers_are_listed_with_their_devices_and_a_silent_one_is_marked(study, cast):
    record_heartbeat("box:1", "cuda:1 (A100)")
    Worker.objects.create(name="box:2", device="cpu", seen_at=timezone.now() - timedelta(hours=1))

    before, _, after = text_of(cast.admin, f"{RUNS}workers/").partition("box:2")

    assert "cuda:1 (A100)" in before and ">idle<" in before and ">silent<" in after


@pytest.mark.parametrize("odd", [None, 7, "text", ["list"], {"a": 1}])
def test_a_run_from_a_file_opens_whatever_it_holds(explored, cast, odd):
    keys = ["preset", "candidates", "probability", "devices", "revisions", "versions"]
    Run.objects.update(configuration=dict.fromkeys(keys, odd), provenance=dict.fromkeys(keys, odd))

    for url in (RUNS, f"{RUNS}1/", explored):
        assert "Run 1" in text_of(cast.admin, url)


def test_the_explorer_says_why_each_pick_and_each_match(explored, cast):
    page = text_of(cast.researcher, explored)

    assert "made 4 candidates, 3 of them distinct" in page
    assert "#3</a> The most probable of the 2 summaries with the lowest NEHR (0.0)." in page
    assert "#1</a> The highest log-probability (−2.00)." in page
    assert "The document has no reference." in page
    assert "variation: number" in page and "with <mark>forty</mark> people" in page
    assert "Nearest there: “forty”" in page
    assert "<b>" not in page


@pytest.mark.parametrize(("order", "numbers"), [("", "321"), ("probability", "132")])
def test_the_explorer_sorts_its_rows(explored, cast, order, numbers):
    rows = text_of(cast.researcher, f"{explored}?order={order}").split('<tr id="candidate-')[1:]

    assert "".join(row[0] for row in rows) == numbers


def test_another_studys_document_is_not_found(explored, cast):
    foreign = add_document(cast.outsider.memberships.first().study)

    assert client_of(cast.admin).get(f"{RUNS}1/documents/{foreign.pk}/").status_code == 404


@pytest.mark.browser
def test_a_run_started_in_the_browser_is_followed_to_its_end(
    shared_site, open_page, study, cast, tiny
):
    shared_site.env["NEHR_PRESETS"] = tiny.presets
    import_summary(add_document(study, reference="Omar saw farms."))
    add_document(study, " ")
    shared_site.up("--no-worker")
    page = open_page(shared_site, cast.admin)
    page.goto(RUNS)
    assert_accessible(page)

    page.check("[value=tiny]")
    expect(page.get_by_label("Only score")).to_be_checked()
    page.get_by_label("Only score").uncheck()
    page.get_by_role("button", name="Start the run").click()
    expect(page.get_by_text("No worker is alive")).to_be_visible()
    shared_site.start("worker")

    expect(page.get_by_role("button", name="Retry 1 job")).to_be_visible(timeout=180_000)
    expect(page.locator("#progress")).to_contain_text("The source is empty")
    assert_accessible(page)
    page.get_by_role("link", name="d1").click()
    page.wait_for_load_state()  # The dots work once the page has its script.
    page.locator("circle.chosen").click()
    expect(page.locator("tr:target .badge.chosen")).to_have_text("min-nehr")
    assert_accessible(page)
    page.goto(f"{RUNS}workers/")
    expect(page.get_by_role("cell", name="idle")).to_be_visible()
    assert_accessible(page)
