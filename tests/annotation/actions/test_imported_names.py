"""An imported name belongs to its study, until a member has that name or an admin links the two."""

import pytest
from django.core.management import CommandError, call_command

from annotation.actions.imports import import_files
from annotation.actions.invitations import invite
from annotation.actions.members import link_name, set_roles
from annotation.actions.studies import delete_study
from annotation.errors import Conflict
from annotation.models import Assignment, Role, Study, User
from annotation.queries.reporting.study_data import study_data
from pipeline.errors import NehrError
from tests.support.annotator import Annotator, Person, said
from tests.support.cast import client_of
from tests.support.files import (
    annotation,
    exported,
    label,
    row,
    sample,
    write_batch,
    write_lines,
)

MEMBERS = "/studies/ferries/team/members/"
PASSWORD = "ferry-to-bergen"


@pytest.fixture
def bring(study, tmp_path):
    def bring(*names, into=study, keys=None, **label_keys):
        labels = [label(name, "exact correct", **label_keys) for name in names]
        line = row(oslo=labels, **(keys or {}))
        return import_files(into, [write_lines(tmp_path / "a.jsonl", line)]).added

    return bring


def sign_up(study, name):
    form = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
    return client_of(None).post(f"/join/{invite(study, Role.ANNOTATOR)}/", form, "multipart")


def account(name):
    return User.objects.get(username=name, study=None)


def test_account_of_that_name_in_another_study_gets_nothing(study, cast, bring):
    bring("outsider", "site-admin", "a1")

    assert not Assignment.objects.filter(annotator__in=[cast.outsider, cast.site_admin]).exists()
    assert cast.a1.assignments.count() == 1
    assert '"annotator":"outsider"' in exported(study)


def test_real_author_joins_under_the_name_and_has_the_labels_of_that_study(study, cast, bring):
    other = Study.objects.get(slug="other")
    bring("ann", "bo")
    bring("ann", into=other)
    before = exported(study)

    assert sign_up(study, "ann").status_code == 302

    assert [work.item.study for work in account("ann").assignments.all()] == [study]
    assert Annotator(account("ann")).call("get", "assignments/progress/")["done"] == 1
    assert exported(study) == before
    assert not bring("ann", "bo").changed_the_study
    form = {"username": "ann", "password": PASSWORD}
    assert client_of(None).post("/sign-in/", form, "multipart").status_code == 302


def test_work_of_someone_who_left_is_still_theirs(study, cast, bring):
    bring("a1")
    set_roles(study, cast.a1, [])

    assert not bring("a1").changed_the_study


def test_imported_name_gets_no_password_link_and_blocks_no_site_admin(bring, nehr):
    bring("ann")
    assert "Nobody is called" in nehr("resetlink", "ann", fails=True).stderr

    call_command("createsuperuser", username="ann", interactive=False, email="")
    with pytest.raises(CommandError, match="already taken"):
        call_command("createsuperuser", username="ann", interactive=False, email="")


def test_simulated_name_is_simulated_in_its_own_study_only(study, cast, bring):
    other = Study.objects.get(slug="other")
    bring("a1", "sim", into=other, simulated=True)
    bring("a1", "sim")

    assert study_data(study).simulated == set()
    assert study_data(other).simulated == {"a1", "sim"}
    assert "(simulated)" not in client_of(cast.admin).get("/studies/ferries/report/entities/").text
    assert "is someone else" in sign_up(other, "sim").text
    assert not User.objects.filter(username="sim", study=None).exists()


def link_by_page(cast, nehr):
    form = {"name": "Ann Lee", "member": "a1"}
    client_of(cast.admin).post(f"{MEMBERS}link/", form, "multipart")


def link_by_api(cast, nehr):
    Person(cast.admin).call("post", "imported-names/", {"name": "Ann Lee", "member": "a1"}, 204)


def link_by_command(cast, nehr):
    nehr("names", "ferries", "--link", "Ann Lee", "a1")


@pytest.mark.parametrize("link", [link_by_page, link_by_api, link_by_command])
def test_admin_links_a_name_to_a_member(study, cast, bring, nehr, link):
    admin = client_of(cast.admin)
    assert "Imported names" not in admin.get(MEMBERS).text
    bring("Ann Lee")
    assert "Ann Lee" in admin.get(MEMBERS).text
    assert Person(cast.admin).call("get", "imported-names/")["results"] == [{"name": "Ann Lee"}]
    assert nehr("names", "ferries").stdout == "Ann Lee\n"
    before = exported(study)

    link(cast, nehr)

    assert exported(study) == before.replace("Ann Lee", "a1") != before
    assert "Imported names" not in admin.get(MEMBERS).text


def test_link_moves_marks_and_verdicts_and_holds_for_later_imports(study, cast, bring, tmp_path):
    batch = write_batch(tmp_path / "a.json", sample(1, [annotation(1, "ann", ["Benign"])]))
    line = row(id="d2", oslo=[label("ann", "unsure")])
    line["entities"][0]["verdict"] = said("exact correct", adjudicator="ann")
    files = [batch, write_lines(tmp_path / "b.jsonl", line)]
    import_files(study, files)

    link_name(study, "ann", "a1")

    assert '"ann"' not in exported(study)
    assert not import_files(study, files).added.changed_the_study
    assert bring("ann", keys={"id": "d3"}).labels == 1
    assert cast.a1.assignments.count() == 2
    with pytest.raises(NehrError, match='line 1: "ann" is linked to "a1", who is also in this row'):
        bring("ann", "a1", keys={"id": "d4"})
    assert "is someone else" in sign_up(study, "ann").text


def test_two_who_answered_one_item_are_not_linked(study, cast, bring):
    bring("ann", "a1")
    before = exported(study)

    with pytest.raises(Conflict, match="both worked on 1 summary"):
        link_name(study, "ann", "a1")
    assert exported(study) == before


def test_item_that_the_member_only_holds_gives_way(study, cast, bring):
    bring("ann")
    study.items.update(annotators_wanted=2, finished=False)
    Annotator(cast.a1).next()

    link_name(study, "ann", "a1")

    assert list(Assignment.objects.values_list("annotator", "state")) == [(cast.a1.pk, "done")]
    assert study.items.get().places_taken == 1


@pytest.mark.parametrize(
    ("name", "member"), [("ann", "outsider"), ("a2", "a1"), ("sim", "a1"), ("a\0", "a1"), ("", "")]
)
def test_only_an_imported_person_and_a_member_are_linked(study, cast, bring, name, member):
    bring("ann")
    bring("sim", simulated=True)
    before, form = exported(study), {"name": name, "member": member}

    page = client_of(cast.admin).post(f"{MEMBERS}link/", form, "multipart", follow=True)

    assert "This study has no" in page.text
    assert exported(study) == before


def test_imported_names_go_with_their_study(study, cast, bring):
    bring("ann", "bo")
    link_name(study, "bo", "a1")

    delete_study(study, "ferries")

    assert set(User.objects.all()) == set(vars(cast).values())
