import pytest

from tests.support.browser import assert_accessible
from tests.support.filled import fill

pytestmark = pytest.mark.browser


def test_pages_of_accounts_and_studies_are_accessible(shared_site, study, cast, open_page):
    secret = fill(study, cast).secret
    shared_site.up("--no-worker")
    visits = {
        None: ["/sign-in/", f"/join/{secret}/", "/reset/MQ/spent/", "/nowhere/"],
        cast.site_admin: [
            *("/", "/account/", "/api/", "/new-study/", "/studies/ferries/"),
            *("/studies/ferries/settings/", "/studies/ferries/team/members/"),
        ],
    }
    for user, paths in visits.items():
        page = open_page(shared_site, user)
        for path in paths:
            page.goto(path)
            assert_accessible(page)
    page.get_by_role("button", name="Make a link").click()
    page.locator("#secret").wait_for()
    assert_accessible(page)
