import json
from pathlib import Path

import pytest
from django.conf import settings

from annotation.actions.imports import import_files, import_into
from annotation.models import Assignment, Document, Entity, Item, Label, Study, Summary, User
from pipeline.errors import NehrError
from tests.support.files import SOURCE, SUMMARY, exported, exported_lines, label, row, write_lines

A1 = {"oslo": [label("a1", "exact correct")], "three": [label("a1", "hallucination incorrect")]}
A2 = {"oslo": [label("a2", "exact correct")], "three": [label("a2", "unsure")]}


@pytest.fixture
def bring(study, tmp_path):
    return lambda *rows: import_files(study, [write_lines(tmp_path / "a.jsonl", *rows)]).added


def test_rows_share_a_document_by_id_or_else_by_source(study, bring):
    ids = ["d1", "d1", "d2", None, None]
    added = bring(*(row(id=key, system=f"s{n}") for n, key in enumerate(ids)))
    assert (added.documents, added.summaries, added.entities) == (3, 5, 10)
    assert [document.summaries.count() for document in study.documents.order_by("pk")] == [2, 1, 2]


def test_a_repeated_import_adds_nothing(study, bring):
    rows = [row(**A1), row(id=None), {"source": "Rain fell.", "topic": "sky"}]
    bring(*rows)
    before = exported(study)
    assert bring(*rows).describe() == "Nothing was added: the study has all of this already."
    assert exported(study) == before


def test_a_fault_in_the_last_file_leaves_no_study_and_no_account(db, tmp_path):
    good = write_lines(tmp_path / "good.jsonl", *(row(id=n, **A1) for n in range(600)))
    bad = write_lines(tmp_path / "bad.jsonl", row(), {"source": " "})
    with pytest.raises(NehrError) as refusal:
        import_into("new", [good, bad])
    assert str(refusal.value) == f'{bad}, line 2: "source" is empty. Nothing was imported.'
    assert not any(model.objects.exists() for model in (Study, Document, Label, User))


@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize("key", ["source", "reference"])
def test_one_id_has_one_source_and_one_reference(study, bring, key, apart):
    first, other = row(reference="Medals."), row(reference="Medals.") | {key: "Rain fell."}
    if apart:
        bring(first)
    with pytest.raises(NehrError, match=f'line 2: the id "d1" .*different {key}'):
        bring(row(id="d0") if apart else first, other)
    assert study.documents.count() == apart


def test_a_later_file_gives_a_document_its_reference_and_a_summary_its_scores(study, bring):
    bring({"id": "d1", "source": SOURCE, "summary": SUMMARY, "system": "bart"})
    added = bring(row(reference="Medals.", judge=0.3))
    (line,) = exported_lines(study)
    assert (added.summaries, added.entities) == (0, 2)
    assert (line["reference"], line["metadata"]) == ("Medals.", {"judge": 0.3})


def test_rows_that_differ_only_in_another_column_are_different_summaries(study, bring):
    for _ in range(2):
        bring(row(seed=1), row(seed=2), row(seed=2))
    assert [line["metadata"] for line in exported_lines(study)] == [{"seed": 1}, {"seed": 2}]


def test_changed_metadata_is_reported_and_the_stored_value_stays(study, bring):
    bring(row(judge=0.1))
    assert "In 1 row, other columns differ" in bring(row(judge=0.9)).describe()
    assert Summary.objects.get().metadata == {"judge": 0.1}


def test_entities_are_kept_as_they_are(study, bring):
    spans = [{"start": 9, "end": 10, "type": "odd", "their_label": "x"}, {"start": 0, "end": 10}]
    bring(row(entities=spans))
    (line,) = exported_lines(study)
    assert [span.items() <= e.items() for span, e in zip(spans, line["entities"], strict=True)] == [
        True
    ] * 2
    assert (line["nehr"], line["entities"][0]["match"]) == (None, None)
    assert Summary.objects.get().entities_given
    assert not Item.objects.exists()


def test_offsets_are_the_same_in_the_database_and_the_export(study):
    cases = Path(settings.ASSETS, "tests/cases/offsets.jsonl")
    import_files(study, [cases])
    for given, line in zip(
        map(json.loads, cases.read_text().splitlines()), exported_lines(study), strict=True
    ):
        assert line["summary"] == given["summary"]
        for expected, entity in zip(given["entities"], line["entities"], strict=True):
            assert expected.items() <= entity.items()
    assert set(Entity.objects.values_list("text", flat=True)) == {"Oslo", "Madrid"}


def test_a_summary_with_labels_is_a_finished_item_of_its_labelled_entities(study, bring):
    bring(row(oslo=A1["oslo"] + A2["oslo"]))
    item = Item.objects.get()
    assert (item.finished, item.annotators_wanted, item.places_taken) == (True, 2, 2)
    assert item.systems == ["bart"]
    assert list(Entity.objects.order_by("start").values_list("to_label", flat=True)) == [
        True,
        False,
    ]
    assert set(Label.objects.values_list("independent_origin", "assignment__state")) == {
        ("exact", "done")
    }


def test_new_annotators_cannot_sign_in_and_known_ones_keep_their_account(study, bring):
    known = User.objects.create_user("a1", password="their own")
    study.memberships.create(user=known, role="annotator")
    assert bring(row(oslo=A1["oslo"] + A2["oslo"])).accounts == 1
    assert not User.objects.get(username="a2").has_usable_password()
    assert User.objects.get(pk=known.pk).check_password("their own")
    assert [membership.user for membership in study.memberships.all()] == [known]


def test_simulated_labels_never_go_to_a_persons_account(cast, bring):
    with pytest.raises(NehrError, match='line 1: "a1" is simulated here, but a person'):
        bring(row([label("a1", "unsure", simulated=True)]))


@pytest.mark.parametrize("apart", [False, True])
def test_two_annotators_rows_become_one_item(study, bring, apart):
    if apart:
        bring(row(**A1))
    bring(row(**A1), row(**A2))
    item = Item.objects.get()
    assert (item.finished, item.annotators_wanted, item.places_taken) == (True, 2, 2)
    assert Label.objects.count() == 4


def test_labels_for_an_open_item_take_one_of_its_places(study, bring):
    bring(row(entities_from="file", item={"annotators_wanted": 2}))
    bring(row(**A1))
    assert Item.objects.values_list("finished", "places_taken").get() == (False, 1)
    bring(row(**A2))
    assert Item.objects.values_list("finished", "places_taken").get() == (True, 2)
    assert Assignment.objects.filter(state="done").count() == 2


def verdict_on_oslo(usage):
    return row(entities=[{"start": 0, "end": 4, "verdict": {"origin": "exact", "usage": usage}}])


def marked(*labels):
    return row(marks=[{"annotator": "a1", "start": 0, "end": 4, "labels": labels}])


@pytest.mark.parametrize(
    ("first", "then", "message"),
    [
        (
            row(**A1),
            row([label("a1", "exact incorrect")]),
            'the label of "a1" on "Oslo" is "exact, incorrect" here, but "exact, correct"',
        ),
        (row(**A1), row([label("a1", "exact correct", note="Hm")]), "another note"),
        (row(**A1), row([label("a1", "exact correct", independent=None)]), "another independent"),
        (verdict_on_oslo("correct"), verdict_on_oslo("incorrect"), 'the verdict on "Oslo"'),
        (marked("Benign"), marked("Unwanted"), 'the mark of "a1" on "Oslo" differs'),
        (row(), row(entities=[{"start": 5, "end": 8}]), 'other entities: "won"'),
        (row(entities_from="file", item={"kind": "check"}), row(**A1), "a check item in the study"),
    ],
)
def test_what_disagrees_with_stored_work_is_refused(study, bring, first, then, message):
    bring(first)
    before = exported(study)
    with pytest.raises(NehrError, match=f"a.jsonl, line 2: .*{message}.* Nothing was imported"):
        bring(row(id="d2"), then)
    assert exported(study) == before


def test_a_label_that_arrives_after_a_verdict_flags_it(study, bring):
    bring(verdict_on_oslo("correct"))
    bring(row(entities=row(**A1)["entities"][:1]))
    (entity,) = exported_lines(study)[0]["entities"]
    assert entity["verdict"] == {"origin": "exact", "usage": "correct", "outdated": True}


@pytest.mark.parametrize("run", [1, "first"])
def test_generated_summaries_keep_their_run_and_selectors(study, bring, run):
    made = {"run": run, "strategy": "beam", "parameters": {"beams": 4}, "log_probability": -3.5}
    for _ in range(2):
        bring(row(**made, selected_by=["beam", "min-nehr"], **A1))
    (line,) = exported_lines(study)
    assert (made | {"run": 1, "selected_by": ["beam", "min-nehr"]}).items() <= line.items()
    assert line["item"]["systems"] == ["beam", "min-nehr"]
    assert not study.runs.get().started_here


def test_a_file_cannot_add_candidates_to_a_run_of_this_site(study, bring):
    study.runs.create(number=1, started_here=True)
    with pytest.raises(NehrError, match="own run 1 did not generate"):
        bring(row(run=1, strategy="beam", selected_by=[]))
