import pytest

from annotation.actions.workers import record_heartbeat
from tests.support.cast import client_of
from tests.support.jobs import add_document, import_summary, work_off

STUDY = "/api/v1/studies/ferries/"


@pytest.mark.django_db(transaction=True)
def test_a_run_is_started_followed_and_read(study, cast, tiny_preset):
    import_summary(add_document(study), spans=[(13, 17)])
    add_document(study, " ")
    admin, researcher = client_of(cast.admin), client_of(cast.researcher)

    started = admin.post(f"{STUDY}runs/", {"preset": "tiny"})
    assert (started.status_code, started.json()["state"]) == (202, "waiting")
    assert "No worker is alive" in started.json()["waiting"]
    work_off()

    run = researcher.get(f"{STUDY}runs/1/").json()
    assert run["jobs"] == {"queued": 0, "running": 0, "done": 1, "failed": 1, "cancelled": 0}
    assert [failure["documents"] for failure in run["failures"]] == [["d2"]]
    assert researcher.get(f"{STUDY}runs/").json()["results"][0]["state"] == "failed"
    done, _ = researcher.get(f"{STUDY}runs/1/documents/").json()["results"]
    found = researcher.get(f"{STUDY}runs/1/documents/{done['document_id']}/").json()
    assert (found["id"], len(found["candidates"])) == ("d1", 12)
    assert "beam" in found["candidates"][0]["selected_by"]
    [rome] = found["imported"][0]["entities"]
    assert (rome["text"], rome["match"], rome["rule"]) == ("Rome", "none", None)
    assert admin.post(f"{STUDY}runs/1/retry/").json()["jobs"]["queued"] == 1
    assert admin.post(f"{STUDY}runs/1/cancel/").json()["state"] == "cancelled"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"generator": "/tmp/model"}, "'generator' is no setting of a run"),
        ({"ner": "someone/pickle"}, "Models come from presets"),
        ({"preset": "/tmp/model"}, "There is no preset"),
        ({"seed": 2**40}, "seed"),
        ([], "Expected a dictionary"),
    ],
)
def test_a_request_names_a_preset_and_never_a_model(study, cast, body, cause):
    add_document(study)

    response = client_of(cast.admin).post(f"{STUDY}runs/", body)

    assert (response.status_code, study.runs.count()) == (400, 0)
    assert cause in response.json()["error"]["message"]


def test_presets_and_workers_are_listed(cast):
    record_heartbeat("box:1", "cpu")
    client = client_of(cast.admin)

    presets = client.get(f"{STUDY}presets/").json()["results"]
    [worker] = client.get(f"{STUDY}workers/").json()["results"]

    assert {p["name"]: p["candidates"] for p in presets} == {
        "quick": 12,
        "paper": 77,
        "paper-xsum": 77,
    }
    assert (worker["device"], worker["alive"], worker["busy"]) == ("cpu", True, False)


@pytest.mark.parametrize("path", ["runs/9/", f"runs/{10**30}/", f"runs/1/documents/{10**30}/"])
def test_what_does_not_exist_is_not_found(study, cast, path):
    add_document(study)
    client = client_of(cast.admin)
    client.post(f"{STUDY}runs/", {})

    assert client.get(f"{STUDY}{path}").status_code == 404
