import json
from pathlib import Path

import pytest

from pipeline.languages import detect_language
from pipeline.matching import Source

TESTS = Path(__file__).parents[2]


def cases(name):
    lines = (TESTS / "cases" / name).read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


def test_one_sentence_is_enough_to_tell_a_language():
    for case in cases("languages.jsonl"):
        assert Source(case["source"]).language.code == case["language"], case["source"]


def test_short_english_full_of_names_stays_english_in_either_case():
    lines = (TESTS / "pipeline" / "matching" / "variations.txt").read_text("utf-8").splitlines()
    sources = [line.split(" | ")[1] for line in lines if line and not line.startswith("#")]
    sources += [case["source"] for case in cases("matching.jsonl") + cases("offsets.jsonl")]
    texts = {*sources, *map(str.lower, sources)}
    assert {text for text in texts if detect_language(text) != "en"} == {"会议在北京举行。"}


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("hey r u coming 2nite? lol idk, ask jose n pierre k thx", "en"),
        ("Max Varnholt (Netherlands) Toro Rosso - Renault 1:38.393 14.", "en"),
        ("max varnholt (netherlands) toro rosso - renault 1:38.393 14.", "en"),
        ("Es kamen 12.000 Besucher.", "de"),
        ("Frederikke Thøgersen replaces Maja Kildeholm.", "en"),
        ("", "en"),
        ("12 34 56 78 90 12 34", "en"),
        ("\x00\x1b\ud800\ufffe Die Brücke wurde am\x85Montag für alle gesperrt.", "de"),
        ("Il ponte è stato chiuso lunedì per i lavori della strada.", "it"),
        ("Мост был закрыт в понедельник из-за ремонта дороги.", "ru"),
        ("הגשר נסגר ביום שני בגלל עבודות בכביש", "he"),
        ("這座橋因道路施工於星期一關閉。", "zh"),
    ],
)
def test_any_text_gets_a_language_and_a_doubtful_one_is_english(text, code):
    assert detect_language(text) == code


def test_a_given_language_is_not_questioned():
    assert Source("The bridge was closed on Monday for repairs.", "fr").language.code == "fr"
