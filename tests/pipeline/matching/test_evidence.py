from pipeline.entities import Entity
from pipeline.matching import Source
from pipeline.matching.evidence import find_evidence

SOURCE = (
    "Ilse Varnholt opened the harbour in Bergen on 3 March. "
    "The work cost £4m, and the crane another $5m. "
    "A storm closed the ferry terminal in Bergen on 9 April. "
    "Tomas Redgate said that 412 passengers were stranded in Slovakia and Britain."
)


def evidence(summary, text, source=SOURCE):
    start = summary.rindex(text)
    found = find_evidence(Source(source), summary, Entity(text, start, start + len(text)))
    return [(each.kind, source[each.start : each.end], each.start) for each in found]


def of_kind(kind, found):
    return [text for each, text, _ in found if each == kind]


def test_every_match_is_given_with_the_closest_context_first():
    first, second = SOURCE.index("Bergen"), SOURCE.rindex("Bergen")
    storm = evidence("The harbour opened. Storms shut the Bergen ferry.", "Bergen")
    harbour = evidence("Storms shut the ferry. Bergen opened a harbour.", "Bergen")
    assert storm == [("match", "Bergen", second), ("match", "Bergen", first)]
    assert harbour == [("match", "Bergen", first), ("match", "Bergen", second)]


def test_other_forms_are_given_beside_exact_matches():
    found = evidence("The UK agreed.", "UK", "The UK met. Britain signed. British firms left.")
    assert of_kind("match", found) == ["UK", "Britain", "British"]


def test_near_values_are_no_evidence_once_the_value_itself_is_found():
    found = evidence("400 ran.", "400", "Last time 412 ran. This time 400 ran.")
    assert [text for _, text, _ in found] == ["400"]


def test_invented_first_name_leads_to_the_real_name():
    assert of_kind("spelling", evidence("Greta Varnholt spoke.", "Greta Varnholt")) == [
        "Ilse Varnholt"
    ]


def test_look_alike_is_shown_as_a_spelling():
    assert of_kind("spelling", evidence("They are in Slovenia.", "Slovenia")) == ["Slovakia"]


def test_common_word_of_a_longer_name_is_no_clue():
    found = evidence("He told BBC Sport.", "BBC Sport", "He left Port Elizabeth for Sport Wales.")
    assert of_kind("spelling", found) == []


def test_length_of_time_leads_to_those_of_its_own_scale_first():
    source = "He scored after four minutes. She stayed for 18 months."
    found = evidence("He scored for three years.", "three years", source)
    assert of_kind("like_value", found) == ["18 months", "four minutes"]


def test_wrong_sum_leads_to_the_other_sums_with_its_own_figure_first():
    assert of_kind("like_value", evidence("It cost £5m.", "£5m")) == ["$5m", "£4m"]


def test_wrong_date_leads_to_the_other_dates_with_the_closest_context_first():
    found = evidence("A storm shut the terminal on 1 June.", "1 June")
    assert of_kind("like_value", found) == ["9 April", "3 March"]


def test_unmatched_entity_leads_to_the_sentence_closest_to_its_own():
    found = evidence("The work was costly. Storms shut the ferry terminal in Oslo.", "Oslo")
    assert of_kind("sentence", found) == ["A storm closed the ferry terminal in Bergen on 9 April."]


def test_matched_entity_also_leads_to_the_sentence_that_tells_of_its_deed():
    found = evidence("Tomas Redgate opened the harbour.", "Tomas Redgate")
    assert [(kind, text) for kind, text, _ in found] == [
        ("match", "Tomas Redgate"),
        ("sentence", "Ilse Varnholt opened the harbour in Bergen on 3 March."),
    ]


def test_unrelated_or_empty_source_gives_no_evidence():
    assert evidence("Oslo won.", "Oslo", "It rained.") == []
    assert evidence("Oslo won.", "Oslo", "") == []
