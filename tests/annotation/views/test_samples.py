import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.cast import add_summary, client_of
from tests.support.workbench import hold_back_on_next_page

PAGE = "/studies/ferries/samples/"


def test_study_with_no_summaries_says_what_to_do(cast):
    assert "No summaries yet" in client_of(cast.admin).get(PAGE).text


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("design=random", "needs n"),
        ("design=paired", "needs two selectors or systems"),
        ("design=all&selectors=beam", "not one of the available choices"),
        ("design=random&n=99999999999999999999", "less than or equal to"),
    ],
)
def test_mistake_is_explained_on_the_form(study, cast, query, cause):
    add_summary(study)
    response = client_of(cast.admin).get(f"{PAGE}?{query}")
    assert (response.status_code, cause in response.text) == (400, True)


def test_summaries_of_an_unnamed_system_can_be_chosen(study, cast):
    unnamed = add_summary(study, system="")
    add_summary(study)
    client_of(cast.admin).post(PAGE, {"design": "all", "systems": "(unnamed)"}, format="multipart")
    assert study.items.get().summary == unnamed


def test_command_in_a_message_is_set_as_code_and_markup_in_a_name_stays_text(study, cast):
    add_summary(study, system="<b>x</b>", entities=(), scored=False)
    client = client_of(cast.admin)
    assert "<code>nehr run ferries --score-only</code>" in client.get(f"{PAGE}?design=all").text
    assert "<b>" not in client.get(f"{PAGE}?design=paired").text


@pytest.mark.browser
def test_admin_previews_draws_and_takes_back(shared_site, study, cast, open_page):
    for _ in range(5):
        add_summary(study)
    shared_site.up("--no-worker")
    page = open_page(shared_site, cast.admin)
    page.goto(PAGE)
    page.get_by_label("Balanced").check()
    page.get_by_label("How many").fill("3")
    script = hold_back_on_next_page(page, "**/preview*.js")
    page.get_by_role("button", name="Preview").click()
    draw = page.get_by_role("button", name="Put 3 items up")
    expect(draw).to_be_enabled()
    assert not study.items.exists()

    page.get_by_label("Annotators").fill("3")
    release = script()
    release()
    expect(draw).to_be_disabled()
    page.get_by_role("button", name="Preview").click()
    page.wait_for_load_state()
    page.get_by_label("Seed").fill("1")
    expect(draw).to_be_disabled()
    page.get_by_role("button", name="Preview").click()
    page.wait_for_load_state()
    expect(draw).to_be_enabled()
    assert_accessible(page)
    draw.click()
    expect(page.get_by_text("Draw 1 put up 3 items with 6 entities, each for 3")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("button", name="Take back draw 1").click()
    expect(page.get_by_text("Took back draw 1")).to_be_visible()
    assert not study.items.exists()
