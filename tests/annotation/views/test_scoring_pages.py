"""Support, notices, languages, terms and dimmed passages, on the pages and in the API."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.html import strip_tags

from annotation.models import Job, Run
from tests.support.annotator import Adjudicator, Person
from tests.support.cast import SUMMARY, add_item, add_summary, client_of, finish
from tests.support.jobs import add_document, import_summary

STUDY = "/studies/ferries/"
ASIDE = "<think>Keep it short.</think>"


@pytest.fixture
def item(study, cast):
    configuration = {"preset": "quick", "score_only": True, "entailment": False}
    run = Run.objects.create(study=study, number=1, configuration=configuration, started_here=True)
    scores = {"support": 0.37, "notices": ["Mind this."], "language": "en", "scored_in": run}
    summary = add_summary(study, f"{ASIDE}\n{SUMMARY}", **scores)
    summary.entities.update(support=0.73)
    Job.objects.create(run=run, document=summary.document, state="done")
    item = add_item(study, annotators=1, summary=summary)
    finish(item, cast.a1, "hallucination incorrect", "exact correct", "exact correct")
    return item


def page(cast, item, path):
    response = client_of(cast.admin).get(STUDY + path.format(item.summary.document_id))
    assert response.status_code == 200
    return response.text


@pytest.mark.parametrize(
    "path",
    [
        "data/{}/",
        "runs/1/documents/{}/",
        "report/system/?system=bart",
        "report/entities/?match=none",
        "report/summaries/?basis=entities",
    ],
)
def test_a_page_dims_what_is_not_about_the_source_and_changes_no_word(cast, item, path):
    shown = re.findall(r'(?s)<p class="passage">(.*?)</p>', page(cast, item, path))[-1]
    dimmed = "".join(re.findall(r'(?s)<span class="dimmed"[^>]*>(.*?)</span>', shown))
    escaped = "&lt;think&gt;Keep it short.&lt;/think&gt;"
    assert dimmed.strip() == escaped
    assert strip_tags(re.sub("<small>.*?</small>", "", shown)) == f"{escaped}\n{SUMMARY}"


@pytest.mark.parametrize("path", ["data/{}/", "runs/1/documents/{}/", "report/system/?system=bart"])
def test_a_summary_is_shown_with_its_support_and_notices(cast, item, path):
    text = page(cast, item, path)
    assert "0.37" in text and text.count("Mind this.") == 1


def test_the_api_gives_support_and_notices(cast, item):
    researcher = Person(cast.researcher)
    (listed,) = researcher.call("get", "summaries/")["results"]
    (imported,) = researcher.call("get", f"runs/1/documents/{item.summary.document_id}/")[
        "imported"
    ]
    review = Adjudicator(cast.adjudicator).review(item)

    assert listed["scores"]["support"] == imported["support"] == review["support"] == 0.37
    assert {e["support"] for row in (listed, imported, review) for e in row["entities"]} == {0.73}
    assert listed["notices"] == imported["notices"] == ["Mind this."]


def test_a_run_counts_its_notices(cast, item):
    notices = Person(cast.researcher).call("get", "runs/1/")["notices"]
    assert notices == [{"text": "1 summary: Mind this.", "documents": 1}]
    text = page(cast, item, "runs/1/")
    assert "1 summary: Mind this." in text and ">notice</span>" in text


def test_a_stopped_run_of_earlier_rules_says_why_it_has_no_retry(cast, item):
    Job.objects.update(state="cancelled")
    text = page(cast, item, "runs/1/")
    assert "started under version 1" in text and "Retry" not in text


def test_the_page_and_the_api_start_the_same_run(study, cast):
    import_summary(add_document(study))
    admin, asked = Person(cast.admin), {"preset": "quick", "score_only": True, "support": True}
    admin.call("patch", "", {"terms": ["b  c", "a", "a"]})

    started = admin.call("post", "runs/", asked | {"language": "fr-CA"}, expect=202)
    client_of(cast.admin).post(f"{STUDY}runs/", asked | {"language": "FR"}, format="multipart")

    recorded = study.runs.get().configuration
    assert started["configuration"] == recorded
    assert [recorded[key] for key in ("support", "language", "terms")] == [True, "fr", ["a", "b c"]]
    assert "language" in admin.call("post", "runs/", {"language": "?!"}, 400)["error"]["fields"]


def test_settings_take_terms_and_name_a_faulty_line(study, cast):
    def save(terms):
        settings = {"title": "Ferries", "hold_minutes": 5, "terms": terms}
        return client_of(cast.admin).post(f"{STUDY}settings/", settings, format="multipart")

    save('aspirin\r\n\r\n"Merck, Inc."')
    assert "Terms, line 2:" in save("a\r\nb, c").text

    study.refresh_from_db()
    assert study.terms == ["aspirin", "Merck, Inc."]
    shown = client_of(cast.admin).get(f"{STUDY}settings/").text
    assert "aspirin\n&quot;Merck, Inc.&quot;</textarea>" in shown


def test_an_upload_takes_a_default_language(study, cast):
    def file(text):
        return {"file": SimpleUploadedFile(f"{text}.txt", text.encode())}

    admin = client_of(cast.admin)
    admin.post(f"/api/v1{STUDY}imports/", file("Un") | {"language": "fr"}, format="multipart")
    preview = admin.post(f"{STUDY}data/", file("Eins"), format="multipart").url

    refused = admin.post(preview, {"import": "", "language": "?!"}, format="multipart")
    admin.post(preview, {"import": "", "language": "de"}, format="multipart")

    assert "is not a language" in refused.text
    assert dict(study.documents.values_list("key", "language")) == {"Un": "fr", "Eins": "de"}
