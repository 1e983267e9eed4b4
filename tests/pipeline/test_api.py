import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from pipeline import NehrError, score, summarize
from pipeline.method import GivenSummary, Method
from pipeline.models import Models
from pipeline.selection import Probability, Selector
from tests.support.tiny_tagger import build_tiny_tagger

SOURCE = "Omar visited 12 farms near Oslo on Friday."


def texts(selection):
    return [candidate.summary.text for candidate in selection.candidates]


def test_score_tags_and_matches_a_summary(tiny):
    scored = score(SOURCE, "Omar saw twelve farms in Rome.", ner=tiny.ner)

    assert [(e.entity.text, e.match.kind) for e in scored.entities] == [
        ("Omar", "exact"),
        ("twelve", "variation"),
        ("Rome", "none"),
    ]
    assert (scored.nehr, scored.nehr_exact) == pytest.approx((100 / 3, 200 / 3))


def test_given_entities_are_scored_without_importing_torch():
    program = (
        "import sys, pipeline; assert 'pipeline.matching' not in sys.modules; "
        "print(pipeline.score('In Oslo.', 'Oslo, Rome', entities=[(0, 4), (6, 10)]).nehr, "
        "'torch' in sys.modules)"
    )

    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "50.0 False\n"


def test_an_entity_outside_its_summary_is_refused():
    with pytest.raises(NehrError, match="from 3 to 9 is no span"):
        score(SOURCE, "Oslo", entities=[(3, 9)])


def test_summarize_gives_every_selector_one_pick(tiny_preset):
    selection = summarize(
        SOURCE, preset="tiny", reference="Omar saw farms.", entailment=True, support=True
    )

    picks = [selector for candidate in selection.candidates for selector in candidate.selected_by]
    assert sorted(picks) == sorted(Selector)
    assert len(selection.candidates) == 12
    assert selection.chosen.summary.nehr == min(c.summary.nehr for c in selection.candidates)


def test_a_seed_repeats_its_candidates_and_another_does_not(tiny_preset):
    first, again, other = (summarize(SOURCE, preset="tiny", seed=seed) for seed in (1, 1, 2))

    assert first == again
    assert texts(first) != texts(other)


def test_a_long_source_is_cut_with_a_notice_and_still_matched_whole(tiny_preset):
    names = "Alice, Omar, Priya, Jonas, Paris, Leeds, Nairobi, Oslo."

    selection = summarize("Word " * 300 + names, preset="tiny")

    assert "the first 256 of the source's 310 tokens" in selection.notice
    first_name = selection.chosen.summary.entities[0]
    assert (first_name.match.kind, first_name.match.source_start >= 1500) == ("exact", True)


def test_a_single_word_is_summarised_and_an_empty_source_is_refused(tiny_preset):
    assert summarize("Oslo", preset="tiny").chosen.summary.text
    with pytest.raises(NehrError, match="source is empty"):
        summarize(" \n", preset="tiny")


def test_probability_can_be_the_mean_per_token(tiny_preset):
    method = Method(replace(tiny_preset, probability=Probability.MEAN), Models("cpu"))
    generator = method.models.generator(tiny_preset.generator)
    real = generator.generate

    def with_one_long_candidate(*arguments):
        generation = real(*arguments)
        *others, last = generation.candidates
        long = replace(last, log_probability=-100.0, token_count=10_000)
        return replace(generation, candidates=(*others, long))

    generator.generate = with_one_long_candidate

    assert "best-probability" in method.summarize(SOURCE).candidates[-1].selected_by


def test_a_model_is_loaded_once(tiny):
    models = Models("cpu")

    assert models.tagger(tiny.ner) is models.tagger(tiny.ner)


def test_an_invented_term_is_flagged_even_one_letter_from_a_real_one(tiny):
    source = "She takes aspirin, a statin and hydroxyzine."
    summary = "Aspirin, statins and hydroxizine help."
    terms = ["aspirin", "statin", "hydroxizine"]

    scored = score(source, summary, ner=tiny.ner, terms=terms)

    assert [e.match.kind for e in scored.entities] == ["exact", "variation", "none"]
    assert score(source, summary, ner=tiny.ner).nehr is None
    with pytest.raises(NehrError, match="terms as a list"):
        score(source, summary, ner=tiny.ner, terms="aspirin")


def test_a_lower_case_summary_keeps_its_text_and_says_that_case_was_restored(tiny):
    scored = score(SOURCE, "omar went to rome.", ner=tiny.ner)

    assert [(e.entity.text, e.match.kind) for e in scored.entities] == [
        ("omar", "exact"),
        ("rome", "none"),
    ]
    assert ["restored from the source" in notice for notice in scored.notices] == [True]
    assert score(SOURCE, "Omar went to Rome.", ner=tiny.ner).notices == ()


def test_a_language_with_no_rules_or_no_tagger_gets_a_notice_for_each(tiny):
    source = "Il sindaco di Oslo ha parlato ieri sera con i cittadini della città."

    no_rules, no_tagger = score(source, "Parla Oslo.", ner=tiny.ner).notices

    assert "no rules for Italian" in no_rules
    assert "names no tagger for Italian" in no_tagger
    assert score(source, "Parla Oslo.", entities=[(6, 10)]).notices == (no_rules,)


def test_a_summary_in_another_language_than_its_source_gets_a_notice():
    summary = "Omar hat am Freitag zwölf Höfe in der Nähe von Oslo besucht. " * 2

    (notice,) = score(SOURCE, summary, entities=[]).notices

    assert "seems to be in German, and was read as English" in notice


def test_each_language_is_tagged_by_the_model_that_the_preset_names(tiny_preset, tmp_path):
    german = str(build_tiny_tagger(tmp_path, {"B-LOC": ["Köln"]}))
    preset = replace(tiny_preset, ner_by_language={"de": german, "fr": german})
    method = Method(preset, Models("cpu"))

    def tagged(language):
        (scored,) = method.score("Köln, Oslo.", [GivenSummary("Köln, Oslo.")], language=language)
        return [e.entity.text for e in scored.entities], scored.notices, method.used["ner"]

    english, first, other, again = map(tagged, ("en", "de", "fr", "en"))

    assert (english[:2], first[:2]) == ((["Oslo"], ()), (["Köln"], ()))
    assert english[2] is again[2] and first[2] is other[2]


def test_a_source_shorter_than_the_generators_least_length_gets_a_notice(tiny_preset, tmp_path):
    shutil.copytree(tiny_preset.generator, tmp_path, dirs_exist_ok=True)
    settings = tmp_path / "generation_config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"min_length": 6}))

    short, long = (summarize(s, preset="tiny", generator=str(tmp_path)) for s in ("Oslo", SOURCE))

    assert "has 3 tokens, and the generator always writes at least 6" in short.notice
    assert long.notice == ""
