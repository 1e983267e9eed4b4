"""Whoever saw a summary's answers is not given it, and is never independent on it."""

import pytest

from annotation.actions.imports import import_files
from annotation.actions.members import grant_roles, set_roles
from annotation.actions.snapshots import take_snapshot
from annotation.actions.workbench.practice import change_kind
from annotation.models import Exposure, Item, Label, Mark, Role, TextReview, Verdict
from annotation.queries.reporting.report import ReportOptions
from annotation.queries.workbench.team import item_counts
from tests.support.annotator import Adjudicator, Annotator, said
from tests.support.cast import add_item, add_summary, client_of, finish, join
from tests.support.files import label, row, write_lines
from tests.support.judged import INVENTED, RIGHT, WRONG

API = "/api/v1/studies/ferries/"
PAGES = "/studies/ferries/"
DOWNLOADS = [
    f"{API}export/?format=jsonl",
    f"{API}export/?format=csv",
    f"{API}export/?format=faithbench",
    f"{PAGES}export/download/?format=csv&labels=final",
    f"{API}snapshots/first/",
    f"{PAGES}report/snapshots/first/",
]
VIEWS = [
    f"{API}items/{{item}}/",
    f"{API}disputes/",
    f"{PAGES}report/entities/",
    f"{PAGES}report/summaries/?basis=entities",
]


@pytest.fixture
def item(study, cast):
    """Finished, with a disagreement."""
    item = add_item(study, annotators=2)
    finish(item, cast.a1, INVENTED, RIGHT, RIGHT)
    finish(item, cast.a2, INVENTED, RIGHT, WRONG)
    return item


def read(user, address):
    response = client_of(user).get(address)
    assert response.status_code == 200 and response.getvalue()


def as_annotator(study, user):
    grant_roles(study, user, [Role.ANNOTATOR])
    return Annotator(user)


def make_check(study, item):
    for entity in item.summary.entities.filter(verdict=None):
        Verdict.objects.create(entity=entity, origin="exact", usage="correct")
    change_kind(study, item.pk, Item.Kind.CHECK)


def open_again(item, annotator):
    own = {"id": item.assignments.get(annotator=annotator).pk}
    Annotator(annotator).label(view := Annotator(annotator).reload(own), None, version=1)
    Annotator(annotator).save(view, state="skipped")


@pytest.mark.parametrize("later", ["opens again", "becomes a check"])
@pytest.mark.parametrize("address", VIEWS + DOWNLOADS)
def test_reader_of_a_finished_item_is_not_given_it(study, cast, item, address, later):
    if "snapshots" in address:
        take_snapshot(study, "first", ReportOptions(), pseudonyms=False)
    read(cast.admin, address.format(item=item.pk))
    reader = as_annotator(study, cast.admin)

    if later == "opens again":
        open_again(item, cast.a1)
    else:
        make_check(study, item)

    assert reader.next() is None
    assert Annotator(cast.a3).next()


@pytest.mark.parametrize("is_item", [True, False])
@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize("address", [DOWNLOADS[2], f"{PAGES}report/summaries/?basis=text"])
def test_marks_and_reviews_alone_are_answers(study, cast, address, marked, is_item):
    summary = add_summary(study)
    TextReview.objects.create(summary=summary, annotator=cast.a1, assumed=True)
    if marked:
        Mark.objects.create(summary=summary, annotator=cast.a1, start=0, end=7, labels=["Benign"])
    if is_item:
        add_item(study, summary=summary)

    read(cast.researcher, address)
    if not is_item:
        add_item(study, summary=summary)

    assert as_annotator(study, cast.researcher).next() is None
    assert Annotator(cast.a2).next()


def test_answers_that_arrive_as_an_export_starts_count_as_seen(study, cast):
    item = add_item(study)
    response = client_of(cast.researcher).get(DOWNLOADS[1])
    finish(item, cast.a1, INVENTED, RIGHT, RIGHT)

    assert b"a1" in response.getvalue()
    assert as_annotator(study, cast.researcher).next() is None


def test_author_of_a_checks_verdicts_is_not_given_it(study, cast):
    item = add_item(study)
    for text in ("50", "Bergen", "Oslo"):
        Adjudicator(cast.adjudicator).rule(item, text, "exact correct")
    make_check(study, item)

    assert as_annotator(study, cast.adjudicator).next() is None


def test_refusal_that_shows_the_stored_verdict_is_an_exposure(study, cast):
    item = add_item(study)
    Adjudicator(cast.adjudicator).rule(item, "50", "exact correct")
    Adjudicator(cast.admin).rule(item, "50", "unsure", expect=409)

    assert as_annotator(study, cast.admin).next() is None


def test_author_of_imported_verdicts_is_not_given_them_as_a_check(study, cast, tmp_path):
    line = row()
    for entity in line["entities"]:
        entity["verdict"] = said("exact correct", adjudicator="a1")
    import_files(study, [write_lines(tmp_path / "a.jsonl", line)])
    make_check(study, study.items.get())

    assert Annotator(cast.a1).next() is None
    assert Annotator(cast.a2).next()


@pytest.mark.parametrize("wanted", [2, None])
def test_lapsed_item_does_not_come_back_to_one_who_saw_its_answers(study, cast, wanted):
    item = add_item(study, annotators=wanted)
    Annotator(cast.a3).next()
    set_roles(study, cast.a3, [Role.ADJUDICATOR, Role.RESEARCHER])
    Annotator(cast.a1).work_through()
    Adjudicator(cast.a3).review(item)

    assert as_annotator(study, cast.a3).next() is None
    assert item_counts(study).short_of_people == 0
    Annotator(cast.a2).work_through()
    assert study.items.get().finished


def test_check_that_is_held_during_an_export_gets_no_independent_answer(study, cast, item):
    make_check(study, item)
    both = Annotator(join(study, "a3", Role.RESEARCHER))
    view = both.next()
    read(cast.a3, DOWNLOADS[0])

    both.finish(view)

    own = Label.objects.filter(assignment__annotator=cast.a3)
    assert set(own.values_list("independent_status", flat=True)) == {""}


def test_exposure_outranks_an_assignment_that_is_imported_later(study, cast, tmp_path):
    def bring(annotator):
        line = row(oslo=[label(annotator, "exact correct")])
        import_files(study, [write_lines(tmp_path / "a.jsonl", line)])

    bring("a1")
    read(join(study, "a2", Role.RESEARCHER), DOWNLOADS[0])
    bring("a2")
    a2, own = Annotator(cast.a2), cast.a2.assignments.get()

    a2.label(a2.reload({"id": own.pk}), "variation correct", version=1)

    assert own.labels.values_list("origin", "independent_origin").get() == ("variation", "exact")


def test_what_shows_no_one_elses_answer_bars_nobody(study, cast, item):
    add_item(study)
    for address in ("summaries/", "documents/", "team/", "known-items/"):
        read(cast.admin, API + address)
    assert not Exposure.objects.exists()

    read(cast.admin, DOWNLOADS[0])

    assert [exposure.summary for exposure in Exposure.objects.all()] == [item.summary]
