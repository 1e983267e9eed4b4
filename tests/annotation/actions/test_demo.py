from annotation.actions.demo import load_demo
from annotation.models import Label, Role, Study, User
from annotation.queries.access import as_member
from annotation.queries.next_steps import next_steps
from annotation.records.labels import Origin


def test_demo_loads_once_with_every_origin_and_nobody_who_can_sign_in(db):
    load_demo()
    labels = Label.objects.count()
    assert load_demo().documents.count() == 12
    assert Label.objects.count() == labels
    assert set(Label.objects.exclude(origin="").values_list("origin", flat=True)) == set(Origin)
    assert all(u.is_simulated and not u.has_usable_password() for u in User.objects.all())


def test_site_admin_can_label_adjudicate_and_read_the_demo(cast):
    member = as_member(cast.site_admin, load_demo())
    assert member.powers == set(Role)
    assert [step.route for step in next_steps(member)] == ["label", "adjudicate", "report"]


def test_demo_stays_out_of_a_real_study_of_its_name(db):
    real = Study.objects.create(slug="demo", title="Ours")
    assert load_demo() != real
    assert not real.documents.exists()
