import pytest

from tests.support.cast import client_of

STUDY = "/api/v1/studies/ferries/"


def test_site_admin_creates_a_study_once(cast):
    client = client_of(cast.site_admin)
    assert client.post("/api/v1/studies/", {"slug": "trains"}).json()["title"] == "trains"
    assert client.post("/api/v1/studies/", {"slug": "trains"}).json()["error"]["code"] == "conflict"


def test_changing_one_setting_leaves_the_others(cast):
    changed = client_of(cast.admin).patch(STUDY, {"suggests_exact": True}).json()
    assert (changed["suggests_exact"], changed["title"]) == (True, "Ferries")


def test_admin_replaces_roles(cast):
    client = client_of(cast.admin)
    client.put(f"{STUDY}members/{cast.a1.pk}/", {"roles": ["researcher", "adjudicator"]})
    listed = client.get(f"{STUDY}members/").json()["results"]
    assert listed[0] == {"id": cast.a1.pk, "name": "a1", "roles": ["adjudicator", "researcher"]}


def test_refused_field_is_named(cast):
    error = client_of(cast.admin).patch(STUDY, {"hold_minutes": 0}).json()["error"]
    assert error["code"] == "invalid"
    assert list(error["fields"]) == ["hold_minutes"]


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "code"),
    [
        ("GET", "/api/v1/nowhere/", "", 404, "not_found"),
        ("GET", "/api/v1/studies/other/", "", 404, "not_found"),
        ("GET", "/api/v1/studies/?page=9", "", 404, "not_found"),
        ("GET", "/api/v1/studies/?page=%00", "", 400, "invalid"),
        ("PUT", STUDY, "{}", 405, "method_not_allowed"),
        ("PATCH", STUDY, "{", 400, "parse_error"),
        pytest.param("PATCH", STUDY, "[" * 100_000, 400, "parse_error", id="deep"),
        ("PATCH", STUDY, "[]", 400, "invalid"),
        ("POST", "/api/v1/studies/", "{}", 403, "forbidden"),
    ],
)
def test_every_refusal_has_one_shape(cast, method, path, body, status, code):
    response = client_of(cast.admin).generic(method, path, body, "application/json")
    assert (response.status_code, response.json()["error"]["code"]) == (status, code)
    assert response.json()["error"]["message"]
