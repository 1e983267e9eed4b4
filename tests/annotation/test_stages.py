"""Every page and route answers at every stage of a study, from empty onwards."""

import html
import re
from itertools import product
from urllib.parse import urlsplit

from django.db import transaction
from django.urls import resolve, reverse

from annotation.actions.imports import import_files
from annotation.actions.members import grant_roles
from annotation.actions.runs import cancel_run, start_run
from annotation.actions.samples import draw_sample
from annotation.actions.snapshots import take_snapshot
from annotation.models import Assignment, Item, Role
from annotation.queries.reporting.report import ReportOptions
from annotation.run_settings import RunSettings
from annotation.sampling.plan import Design, Plan
from tests.support.annotator import Adjudicator, Annotator
from tests.support.cast import SOURCE, SUMMARY, client_of
from tests.support.files import write_lines
from tests.support.jobs import work_off
from tests.support.routes import routes

SAME_AT_EVERY_STAGE = ("api-schema", "api-reference")  # And slow to make.
EXPORTS = [
    f"format={format}&labels={labels}"
    for format in ("jsonl", "csv", "faithbench")
    for labels in ("all", "final")
]
QUERIES = {
    "api-documents": ["id=unknown", "page=2"],
    "api-summaries": ["system=unknown", "id=unknown", "id=bare", "selector=unknown", "run=9"],
    "data": ["q=unknown", "page=9"],
    "api-export": EXPORTS,
    "api-report": ["run=1", "format=latex"],
    "report-system": ["system=unknown", "system=bart", "system=min-nehr&run=1"],
    "report-entities": ["system=unknown"],
    "report-summaries": ["system=unknown"],
}
WRITES = {
    "api-next-assignment": [{}],
    "api-accept-majorities": [{}],
    "api-cancel-run": [{}],
    "api-retry-run": [{}],
    "api-runs": [{"preset": "tiny"}, {"preset": "tiny", "score_only": True}],
    "api-sample-preview": [{"design": d} | ({} if d == "all" else {"n": 2}) for d in Design],
    "api-samples": [{}],
    "api-snapshots": [{"name": "another"}],
}


def stages(study, cast, preset, folder):
    """Takes the study one step further each time, and names where it stands."""
    yield "empty"
    import_files(study, [write_lines(folder / "a.jsonl", {"id": "bare", "source": SOURCE})])
    yield "an article with no summary"
    rows = [{"id": "d", "source": SOURCE, "summary": s, "system": "bart"} for s in (SUMMARY, "So.")]
    import_files(study, [write_lines(folder / "b.jsonl", *rows)])
    yield "unscored summaries"
    cancel_run(start_run(study, RunSettings(preset, score_only=True)))
    start_run(study, RunSettings(preset))
    yield "a cancelled run and a queued one"
    work_off()
    yield "scored and generated"
    draw_sample(study, Plan(systems=("bart",)))
    first, second = Annotator(cast.a1), Annotator(cast.a2)
    view = first.next()
    yield "items, one of them held"
    first.finish(view)
    yield "one annotator's labels"
    second.finish(second.next(), "inferable incorrect")
    yield "a dispute"
    adjudicator, item = Adjudicator(cast.adjudicator), Item.objects.get(finished=True)
    for entity in item.summary.entities.all():
        adjudicator.rule(item, entity.text, "exact correct")
    take_snapshot(study, "first", ReportOptions(), pseudonyms=False)
    yield "verdicts and a snapshot"


def addresses(study, route):
    """One for each row that it could name, or for one that is missing."""
    rows = Assignment.objects if "assignment" in route.name else study.items
    choices = {
        "slug": [study.slug],
        "document_id": study.documents.values_list("pk", flat=True),
        "pk": rows.values_list("pk", flat=True),
        "number": study.runs.values_list("number", flat=True),
        "plot": ["kappa"],
        "name": ["first"],
        "token": ["00000000-0000-0000-0000-000000000000"],
    }
    names = list(route.pattern.converters)
    for values in product(*(choices.get(name) or [1] for name in names)):
        yield reverse(route.name, kwargs=dict(zip(names, values, strict=True)))


def read(client, address):
    reply = client.get(address)
    assert reply.status_code < 500
    return reply.status_code, reply.getvalue().decode(errors="replace")


def links_of(page):
    """One of each kind, since a report links each of its figures."""
    found = {}
    for link in map(html.unescape, re.findall(r'<a [^>]*href="(/[^"#]*)', page)):
        address = urlsplit(link)
        found[resolve(address.path).url_name, re.sub("=[^&]*", "", address.query)] = link
    return found


def visit_everything(study, user):
    client, links = client_of(user), {}
    for route in (route for route in routes() if route.name not in SAME_AT_EVERY_STAGE):
        for address in addresses(study, route):
            for query in ["", *QUERIES.get(route.name, [])]:
                links |= links_of(read(client, f"{address}?{query}")[1])
            for body in WRITES.get(route.name, []):
                with transaction.atomic():
                    assert client.post(address, body).status_code < 500
                    transaction.set_rollback(True)
    for (_, query), link in links.items():
        if query:
            assert read(client, link)[0] in (200, 409), link


def test_every_route_answers_at_every_stage(transactional_db, study, cast, tiny_preset, tmp_path):
    grant_roles(study, cast.site_admin, Role.values)
    for stage in stages(study, cast, tiny_preset, tmp_path):
        print(f"Stage: {stage}")  # Shown if it fails.
        with transaction.atomic():  # Reading answers is recorded.
            visit_everything(study, cast.site_admin)
            transaction.set_rollback(True)


def test_article_with_no_summary_has_its_page(study, cast):
    document = study.documents.create(key="bare", source=SOURCE)
    assert SOURCE in client_of(cast.admin).get(f"/studies/ferries/data/{document.pk}/").text


def test_unknown_system_has_no_summaries(study, cast):
    reply = client_of(cast.admin).get("/api/v1/studies/ferries/summaries/", {"system": "unknown"})
    assert (reply.json()["count"], reply.json()["results"]) == (0, [])
