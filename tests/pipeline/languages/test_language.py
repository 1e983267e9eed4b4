import re
from pathlib import Path

import pytest

import pipeline
from pipeline.entities import Entity
from pipeline.errors import NehrError
from pipeline.languages import get_language, language_code
from pipeline.languages.tables import read_tables
from pipeline.matching import Source
from pipeline.quantities import find_quantities

PIPELINE = Path(pipeline.__file__).parent
FOLDERS = sorted({file.parent for file in PIPELINE.glob("languages/*/*.txt")})


@pytest.mark.parametrize(
    ("names", "code"),
    [
        (["fr", "FR", " fr-CA ", "fr_FR", "fra", "fre", "French", "Français", "francais"], "fr"),
        (["de-CH", "deu", "ger", "German", "Deutsch", "allemand"], "de"),
        (["es-419", "spa", "Español", "Spanisch"], "es"),
        (["en-GB", "eng", "English"], "en"),
        (["zh-Hant-TW", "Chinese"], "zh"),
    ],
)
def test_a_language_is_known_by_its_codes_and_names(names, code):
    assert {language_code(name) for name in names} == {code}


@pytest.mark.parametrize("name", ["", "xx", "und", "common", "../en", "France", "42"])
def test_what_is_no_language_is_refused(name):
    with pytest.raises(NehrError, match="is not a language"):
        language_code(name)


def test_only_a_language_with_a_folder_has_rules():
    found = [(each.name, each.has_rules) for each in map(get_language, ("en", "de-AT", "it"))]
    assert found == [("English", True), ("German", True), ("Italian", False)]


def test_a_table_that_a_language_lacks_is_empty():
    italian = get_language("it")
    assert not (italian.rows("titles") or italian.words("titles") or italian.meanings("titles"))


@pytest.mark.parametrize(
    ("code", "source", "text", "rule"),
    [
        ("it", "Costa 1.500,50 euro.", "1500,5 €", "money"),
        ("it", "Era il 03/04/2019.", "3 aprile 2019", "date"),
        ("it", "Era il 03/04/2019.", "4 marzo 2019", None),
        ("pl", "Było 2 miliony ludzi.", "2 000 000", "number"),
        ("la", "Sunt 5 km.", "5000 m", "unit"),
    ],
)
def test_a_language_with_no_folder_has_digits_symbols_and_cldr(code, source, text, rule):
    assert Source(source, code).match(Entity(text, 0, len(text))).rule == rule


@pytest.mark.parametrize("code", ["fr", "de", "es", "it"])
def test_english_words_are_no_quantities_in_other_languages(code):
    text = "A year, an hour, half a mile, twenty at noon, in May, last week, hundreds on Monday."
    assert find_quantities(text, get_language("en"))
    assert find_quantities(text, get_language(code)) == []


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_the_rules_ask_for_every_table_and_trait_of_a_folder(folder):
    """A misspelt name would only be an empty table."""
    code = "".join(file.read_text("utf-8") for file in PIPELINE.rglob("*.py"))
    tables = read_tables(folder)
    names = {*tables, *(trait for row in tables.get("traits", ()) for trait in row)}
    assert names - set(re.findall(r"""["'](\w+)["']""", code)) == set()
