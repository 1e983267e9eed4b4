"""The adjudication page, and the look of the team's pages."""

import pytest
from playwright.sync_api import expect

from annotation.actions.studies import change_study
from annotation.models import Label, Role, Summary, Verdict
from tests.support.annotator import Adjudicator, Annotator
from tests.support.browser import assert_accessible
from tests.support.cast import add_item, add_summary, finish, join
from tests.support.workbench import has_work, hold_back, label_item, press, settle, wait_until_saved

pytestmark = pytest.mark.browser


@pytest.fixture
def items(study, cast):
    items = [add_item(study, annotators=3), add_item(study, annotators=3)]
    for item in items:
        finish(item, cast.a1, "hallucination incorrect", "exact correct", "exact correct")
        finish(item, cast.a2, "variation incorrect", "exact correct", "exact correct")
        finish(item, cast.a3, "unsure", "exact correct", "exact incorrect")
    return items


def verdicts(page):
    wait_until_saved(page)
    return list(Verdict.objects.order_by("entity").values_list("entity__text", "origin", "note"))


def test_support_is_shown_only_where_it_was_scored(cast, items, open_editor):
    Summary.objects.filter(item=items[0]).update(support=0.4)
    items[0].summary.entities.update(support=0)
    page = open_editor(cast.adjudicator, "adjudicate")
    expect(page.locator("#support")).to_contain_text("0.00 for this sentence, 0.40 for the summary")

    page.locator("#disputes strong").nth(2).click()

    expect(page.locator("#support")).to_be_hidden()
    expect(page.locator(".dimmed-legend")).to_be_hidden()


def test_adjudicator_walks_down_the_list_by_keyboard(cast, items, open_editor):
    Label.objects.filter(origin="variation").update(
        note="Near 40.", evidence_start=37, evidence_end=39
    )
    page = open_editor(cast.adjudicator, "adjudicate")
    expect(page.locator("#disputes strong")).to_have_text(["50", "Oslo", "50", "Oslo"])
    expect(page.locator(".given").nth(1)).to_contain_text("Near 40.")
    expect(page.locator("#place")).to_contain_text("Evidence from a2")
    assert_accessible(page)

    press(page, "n")
    page.keyboard.type("No rounding.")
    press(page, "Enter")
    page.reload()  # The reason waits for its verdict.
    assert [settle(page), settle(page, "inferable correct")] == ["50", "Oslo"]
    has_work(page)
    press(page, "w", "u", "z", "e")

    expect(page.get_by_role("heading", name="All settled")).to_be_visible()
    assert verdicts(page) == [
        ("50", "hallucination", "No rounding."),
        ("Oslo", "inferable", ""),
        ("50", "variation", ""),
        ("Oslo", "exact", ""),
    ]
    page.locator("#disputes button").first.click()
    press(page, "o")
    assert len(verdicts(page)) == 3


def test_filters_hidden_names_and_majorities(cast, items, open_editor):
    page = open_editor(cast.adjudicator, "adjudicate")

    listing = hold_back(page, r"/disputes/\?")
    page.get_by_label("Hide names").check()
    press(page, "]")  # The old list's items have the names.
    release = listing()
    release()
    expect(page.locator(".given strong")).to_have_text([f"Annotator {n}" for n in (1, 2, 3)])
    page.get_by_role("button", name="Accept majorities").click()
    page.get_by_role("button", name="Accept them").click()

    expect(page.locator("#disputes strong")).to_have_text(["50", "50"])
    page.get_by_label("Open or settled").select_option("settled")
    expect(page.locator("#disputes strong")).to_have_text(["Oslo", "Oslo"])
    page.get_by_label("Which entities").select_option("added")
    assert not has_work(page)
    assert_accessible(page)


def test_link_leads_to_a_flagged_verdict_which_the_same_answer_confirms(cast, items, open_editor):
    Adjudicator(cast.adjudicator).rule(items[1], "Bergen", "exact correct")
    a3 = Annotator(cast.a3)
    view = a3.reload({"id": items[1].assignments.get(annotator=cast.a3).pk})
    a3.label(view, "unsure", version=1, entity=1)
    page = open_editor(cast.adjudicator, "adjudicate")

    page.goto(f"{page.url}&item={items[1].pk}&entity={Verdict.objects.get().entity_id}")
    expect(page.locator("#outdated")).to_be_visible()
    press(page, "h")
    expect(page.locator("#history-list tr")).to_have_count(3)
    assert_accessible(page)
    press(page, "h", "q")

    wait_until_saved(page)
    assert Verdict.objects.values_list("outdated", "version").get() == (False, 2)


def test_markup_stays_text_everywhere(study, cast, open_editor):
    markup = "<img src=x onerror=alert(1)></script><i>x</i>"
    change_study(study, guidelines=markup)
    add_item(study, 1, add_summary(study, f"To {markup}", [markup], source=f"From {markup}"))
    author = join(study, markup, Role.ANNOTATOR, Role.ADMIN)

    def assert_only_text(*places):
        for place in places:
            expect(page.locator(place)).to_contain_text(markup)
        assert page.locator("main :is(img, i)").count() == 0

    page = open_editor(author)
    assert_only_text("#summary", "#source", "#entity", "#guidelines")
    page.locator("#note").fill(markup)
    press(page, "Enter")
    label_item(page, lambda entity: "unsure")
    wait_until_saved(page)
    press(page, "h")
    assert_only_text("#earlier-list")
    page.goto("/studies/ferries/adjudicate/")
    assert_only_text("#disputes", ".given strong", ".given-note", "#history-list", "#filters")
    settle(page)
    wait_until_saved(page)

    for tab in ("team/", "team/checks/", "guidelines/", "guidelines/edit/"):
        if "checks" in tab:
            Verdict.objects.update(status="not_entity")
        page.goto(f"/studies/ferries/{tab}")
        assert_only_text("main")
        assert_accessible(page)
