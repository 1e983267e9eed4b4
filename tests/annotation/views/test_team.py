from annotation.actions.workbench.exposure import record_exposure
from annotation.models import Item, Role
from annotation.queries.workbench.team import ItemCounts, annotator_records, item_counts
from tests.support.annotator import Adjudicator, Annotator
from tests.support.cast import add_item, client_of, finish, join


def test_team_page_gives_progress_and_active_time(study, cast):
    for _ in range(3):
        add_item(study, annotators=1)
    a1 = Annotator(cast.a1)
    a1.finish(a1.next(), active_seconds=100)
    a1.finish(a1.next(), active_seconds=50)
    a1.save(a1.next(), state="skipped", active_seconds=7)

    page = client_of(cast.admin).get("/studies/ferries/team/").text

    assert [(r.done, r.skipped) for r in annotator_records(study)] == [(2, 1), (0, 0), (0, 0)]
    for figure in ("2 of 3", "2 min 37 s", "1 min 15 s"):
        assert figure in page


def test_items_that_the_team_cannot_finish_are_counted(study, cast):
    add_item(study, annotators=4)
    a1 = Annotator(cast.a1)
    a1.save(a1.next(), state="skipped")
    helped, seen = add_item(study, annotators=5), add_item(study, annotators=4)
    finish(helped, cast.outsider, "unsure", "unsure", "unsure")
    finish(seen, cast.a2, "unsure", "unsure", "unsure")
    record_exposure(cast.admin, study.summaries.filter(item=seen))
    join(study, "admin", Role.ANNOTATOR)

    assert item_counts(study) == ItemCounts(total=3, finished=0, begun=2, short_of_people=2)


def test_admin_makes_a_check_of_an_item_with_verdicts(study, cast):
    item, admin, url = add_item(study), client_of(cast.admin), "/studies/ferries/team/checks/"
    assert "No item has known answers" in admin.get(url).text
    for text in ("50", "Bergen", "Oslo"):
        Adjudicator(cast.admin).rule(item, text, "exact correct")

    assert admin.post(url, {"item": item.pk, "kind": "odd"}, "multipart").status_code == 400
    admin.post(url, {"item": item.pk, "kind": "check"}, "multipart")

    assert Item.objects.get().kind == "check"
    assert item.summary.text in admin.get(url).text
