from pipeline.matching import Source
from pipeline.matching.retrieval import Sentences

SOURCE = (
    "The storm closed the harbour. "
    "A storm closed the harbour before. "
    "Storms have closed that harbour often. "
    "Tomas Redgate is the mayor. "
    "He promised repairs. "
    "Nobody was hurt."
)


def read(text):
    return Sentences(Source(text, "en").passage)


def stems(sentence):
    return read(sentence).stems[0]


def test_each_fact_of_a_claim_gets_a_sentence_before_any_gets_two():
    claim = stems("A storm closed the harbour but hurt none.")

    assert read(SOURCE).covering(claim) == [0, 5]
    assert read(SOURCE).best(claim) == [0, 5, 1]


def test_a_claim_that_one_sentence_holds_gets_only_that():
    assert read(SOURCE).covering(stems("Redgate is mayor.")) == [3]


def test_context_has_the_sentence_that_tells_who_he_is():
    assert sorted(read(SOURCE).with_context(stems("An official promised repairs."))) == [3, 4, 5]


def test_an_unrelated_claim_is_covered_by_nothing_and_set_against_the_opening():
    claim = stems("Goats eat thistles.")

    assert read(SOURCE).covering(claim) == []
    assert read(SOURCE).with_context(claim) == [0, 1]


def test_an_invented_phrase_makes_a_longer_run_of_new_words_than_scattered_synonyms():
    assert read(SOURCE).longest_new_run(stems("A gale closed the port, the mayor said.")) == 1
    assert read(SOURCE).longest_new_run(stems("A storm sank all of the fishing boats.")) == 3


def test_a_text_without_sentence_breaks_is_cut_between_words_and_loses_none():
    text = " ".join(["fog and rain"] * 300 + ["then thunder"])
    sentences = read(text)

    parts = [text[start:end].split() for start, end in sentences.places]
    assert [word for part in parts for word in part] == text.split()
    assert max(map(len, parts)) <= 80
    assert sentences.covering(stems("Thunder.")) == [len(parts) - 1]
