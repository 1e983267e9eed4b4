import re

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
