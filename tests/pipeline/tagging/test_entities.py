import re

import pytest

from pipeline.entities import Entity
from pipeline.matching import Source
from pipeline.tagging import find_entities


class CapitalsTagger:
    """Takes each capitalised word for a name of its own."""

    name, revision, types = "capitals", None, frozenset({"MISC"})

    def tag(self, sentences, checkpoint=None):
        return [
            [Entity(word[0], *word.span(), "MISC") for word in re.finditer(r"[A-Z]\w+", sentence)]
            for sentence in sentences
        ]


def test_article_parted_from_its_name_is_no_entity():
    summary = "The Millers met Bush in Reading."
    found = find_entities(CapitalsTagger(), [summary], Source(""))[summary]
    assert [entity.text for entity in found] == ["Millers", "Bush", "Reading"]


def found_in(summary, source="", tagger=CapitalsTagger, terms=()):
    entities = find_entities(tagger(), [summary], Source(source, "en"), terms=terms)[summary]
    assert all(summary[entity.start : entity.end] == entity.text for entity in entities)
    return [entity.text for entity in entities]


@pytest.mark.parametrize(
    ("summary", "source", "entities"),
    [
        ("Fog hid Oslo. Travellers waited.", "", ["Oslo"]),
        ("Smith left. China won.", "", ["Smith", "China"]),
        ("China broke.", "The china fell in Oslo.", []),
        ("Labour won.", "They voted for Labour.", ["Labour"]),
        ("## Thick Fog Hides Oslo\n- **Travel Times:** long", "", ["Oslo"]),
        ("Here is a summary in 9 words:\n1. Oslo won [2].\n2. Rome lost.", "", ["Oslo", "Rome"]),
        ("<think>Name Oslo.</think>It was **Rome**.", "", ["Rome"]),
        ("they left halden for lisbon.", "It sailed from Halden.", ["halden", "lisbon"]),
    ],
)
def test_only_names_and_quantities_that_speak_of_the_source_are_entities(summary, source, entities):
    assert found_in(summary, source) == entities


class NumbersTagger:
    """Knows quantities, as a tagger trained on OntoNotes does."""

    name, revision, types = "numbers", None, frozenset({"CARDINAL", "ORDINAL"})

    def tag(self, sentences, checkpoint=None):
        return [
            [
                Entity(n[0], *n.span(), "CARDINAL")
                for n in re.finditer("one|two|first|six", sentence)
            ]
            for sentence in sentences
        ]


def test_a_taggers_own_numbers_are_dropped_where_they_count_nothing():
    summary = "The text describes two films. The first is long, and no one saw its six reels."

    assert found_in(summary, tagger=NumbersTagger) == ["six"]


def test_rules_find_dates_for_a_multilingual_tagger_that_only_lists_the_type():
    class ListsDates(CapitalsTagger):
        types = frozenset({"MISC", "DATE"})

    (found,) = find_entities(ListsDates(), ["Il ferme en 2019."], Source("", "fr")).values()

    assert [entity.text for entity in found if entity.type == "DATE"] == ["2019"]


def test_terms_are_found_as_whole_words_in_any_case():
    summary = "Aspirin, statins and folic acid help; aspirinoids don't."

    found = found_in(summary, terms=("aspirin", "statin", "Folic Acid", "acid", "…"))

    assert found == ["Aspirin", "statins", "folic acid"]
