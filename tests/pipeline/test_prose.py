import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline import score
from pipeline.prose import blanked, ignored_passages

CASES = [
    json.loads(line)
    for name in ("prose.jsonl", "more_prose.jsonl")
    for line in (Path(__file__).parents[1] / "cases" / name).read_text("utf-8").splitlines()
]


@pytest.mark.large_model
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_the_default_tagger_flags_what_a_careful_reader_would(case):
    summary = case["summary"]
    found = score(case["source"], summary).entities
    flags = [range(e.entity.start, e.entity.end) for e in found if e.match.kind == "none"]

    wanted = [range(summary.index(w), summary.index(w) + len(w)) for w in case["flagged"]]
    assert len(flags) == len(wanted), found
    assert all(set(flag) & set(words) for flag, words in zip(flags, wanted, strict=True)), found


@pytest.mark.parametrize(
    ("language", "summary", "passages"),
    [
        (
            "en",
            "Sure! Here's the gist in 9 words:\n\nFog fell.",
            ["Sure! Here's the gist in 9 words:"],
        ),
        ("en", "Fog fell.\n\n(Word count: 2)", ["(Word count: 2)"]),
        ("en", "<think>Be brief.</think>Fog fell [1].", ["<think>Be brief.</think>", "[1]"]),
        ("en", "Fog fell. <think>Is that", ["<think>Is that"]),
        (
            "en",
            "## Key points\n1. **Fog** fell.\n2. It rose.",
            ["## Key points\n1. **", "**", "2."],
        ),
        ("en", "Fog fell .<n>It rose .", ["<n>"]),
        ("en", "Here is a summary about Oslo in 9 words: Fog.", ["Here is a summary", "9 words"]),
        ("en", "Norway: 3 points. It won by 2. In [2019] 2 * 3 was six.", []),
        ("en", "The summary, which Holm wrote, has 200 words.", []),
        ("en", "Francis I gave a summary of 200 words.", []),
        ("fr", "Voici un résumé en 20 mots : Il neige.", ["Voici un résumé en 20 mots :"]),
        (
            "de",
            "Hier ist eine Zusammenfassung:\n3. April: Nebel.",
            ["Hier ist eine Zusammenfassung:"],
        ),
        ("es", "¡Claro! Hubo niebla. (2 palabras)", ["¡Claro!", "(2 palabras)"]),
        ("it", "<think>Breve.</think>Ecco la nebbia.", ["<think>Breve.</think>"]),
    ],
)
def test_passages_about_the_summary_are_found(language, summary, passages):
    assert [summary[start:end] for start, end in ignored_passages(summary, language)] == passages


PIECES = ["Here is a summary", ":", "\n", " ", "**", "1. ", "2) ", "<think>", "</think>", "<n>"]
PIECES += ["[1]", "(", ")", "9 words", "Oslo", "🎉", "&#39;", "# ", "\r\n", '"', "."]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_blanking_keeps_every_offset_and_only_removes(summary):
    kept = blanked(summary)
    ignored = {at for span in ignored_passages(summary) for at in range(*span)}

    for at, (ours, theirs) in enumerate(zip(summary, kept, strict=True)):
        assert theirs.isspace() if at in ignored or ours.isspace() else theirs == ours
