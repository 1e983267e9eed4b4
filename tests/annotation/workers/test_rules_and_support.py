"""What a run records of its rules, language, terms and support, and what it leaves as it was."""

from dataclasses import replace

import pytest

from annotation.actions.runs import AllScored, retry_run, start_run
from annotation.actions.studies import change_study
from annotation.errors import Conflict
from annotation.models import Entity, Run, Summary
from annotation.queries.runs import notices_of
from annotation.run_settings import RunSettings
from pipeline.nehr import RULES_VERSION
from tests.support.cast import add_item, add_summary
from tests.support.jobs import add_document, import_summary, states, work_off

pytestmark = pytest.mark.django_db(transaction=True)


def finish(study, preset, **options):
    run = start_run(study, RunSettings(preset, **{"score_only": True} | options))
    work_off()
    assert list(run.jobs.exclude(state="done").values_list("error")) == []
    return run


def without_support(rows):
    return [
        {k: v for k, v in row.items() if k != "support"} for row in rows.order_by("pk").values()
    ]


def test_a_run_of_earlier_rules_is_never_continued(study, tiny_preset):
    import_summary(add_document(study), spans=[(0, 4)])
    old = start_run(study, RunSettings(tiny_preset, score_only=True))
    del old.configuration["rules_version"]
    Run.objects.update(configuration=old.configuration, fingerprint="as 0.1.0 made it")

    work_off()

    assert "started under version 1 of the rules" in old.jobs.get(state="failed").error
    assert not Summary.objects.get().scored
    with pytest.raises(Conflict, match="started under version 1"):
        retry_run(old)
    assert finish(study, tiny_preset).number == 2
    assert Summary.objects.get().rules_version == RULES_VERSION


def test_the_same_settings_under_other_rules_are_another_run(tiny_preset, monkeypatch):
    now = RunSettings(tiny_preset).fingerprint
    monkeypatch.setattr("annotation.run_settings.RULES_VERSION", RULES_VERSION + 1)
    assert RunSettings(tiny_preset).fingerprint != now


def test_a_plain_run_records_nothing_that_it_does_not_use(tiny_preset):
    recorded = RunSettings(tiny_preset).as_configuration()
    assert not {"support", "support_nli", "language", "terms"} & recorded.keys()


def test_an_item_gains_support_and_nothing_else(study, tiny_preset):
    summary = add_item(study, summary=add_summary(study, rules_version=1, language="en")).summary
    summary.entities.filter(text="Oslo").update(match="none", source_start=None, source_end=None)
    before = without_support(Summary.objects), without_support(Entity.objects)

    finish(study, tiny_preset, support=True)

    assert (without_support(Summary.objects), without_support(Entity.objects)) == before
    measured = [Summary.objects.get(), *Entity.objects.all()]
    assert [0 <= row.support <= 1 for row in measured] == [True] * 4
    with pytest.raises(AllScored):
        start_run(study, RunSettings(tiny_preset, score_only=True, support=True, language="en"))


def test_a_run_without_support_erases_none(study, tiny_preset):
    import_summary(add_document(study))
    finish(study, tiny_preset, support=True)
    before = list(Entity.objects.order_by("start").values_list("support", "summary__support"))

    finish(study, tiny_preset)

    assert before and None not in before[0]
    assert (
        list(Entity.objects.order_by("start").values_list("support", "summary__support")) == before
    )


def test_candidates_are_stored_with_their_support_and_its_pick(study, tiny_preset):
    add_document(study)
    run = finish(study, tiny_preset, score_only=False, support=True)
    pick = run.candidates.get(selections__selector="support")
    best = min(run.candidates.all(), key=lambda c: (c.nehr or 0, -c.support))
    assert (pick.support, pick.rules_version) == (best.support, RULES_VERSION)


def test_a_stated_language_comes_before_the_runs_and_an_unknown_one_is_noticed(study, tiny_preset):
    stated = import_summary(add_document(study, language="en"), spans=[(0, 4)])
    other = import_summary(add_document(study), spans=[(0, 4)])

    run = finish(study, tiny_preset, language="fi")

    stated.refresh_from_db(), other.refresh_from_db()
    assert (stated.language, stated.notices, other.language) == ("en", [], "fi")
    assert other.notices
    assert {n.text for n in notices_of(run)} == {f"1 summary: {text}" for text in other.notices}


def test_the_same_run_scores_again_what_has_since_been_given_a_language(study, tiny_preset):
    import_summary(add_document(study), spans=[(0, 4)])
    first = finish(study, tiny_preset, language="en")
    study.documents.update(language="fr")

    assert finish(study, tiny_preset, language="en") == first

    assert Summary.objects.get().language == "fr"
    assert states(start_run(study, RunSettings(tiny_preset, score_only=True, language="en"))) == [
        "done"
    ]


def test_cut_and_short_sources_are_counted_apart(study, tiny_preset, monkeypatch):
    monkeypatch.setattr("pipeline.backends.generators.min_new_tokens", lambda model: 10)
    add_document(study, "word " * 300)
    add_document(study, "Oslo")
    run = finish(study, tiny_preset, score_only=False, language="en")
    assert [(n.kind, n.documents) for n in notices_of(run) if n.kind] == [("cut", 1), ("short", 1)]


def test_a_missing_tagger_for_one_language_fails_only_its_documents(study, tiny_preset):
    for language in ("fr", "en"):
        import_summary(add_document(study, language=language))
    preset = replace(tiny_preset, ner_by_language={"fr": "/no/such/model"})

    run = start_run(study, RunSettings(preset, score_only=True))
    work_off()

    assert states(run) == ["failed", "done"]


def test_new_terms_make_a_new_run_that_finds_them(study, tiny_preset):
    import_summary(add_document(study), "Omar took zorbamycin.")
    first = finish(study, tiny_preset)
    change_study(study, terms=["zorbamycin"])

    second = finish(study, tiny_preset)

    assert (second.number, second.configuration["terms"]) == (first.number + 1, ["zorbamycin"])
    assert Entity.objects.values_list("text", "match").get(type="TERM") == ("zorbamycin", "none")
