"""Published models, by name, against stock transformers."""

import re

import pytest
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from pipeline.backends.decoding.bart.decoder import BartDecoder
from pipeline.backends.generators import load_generator
from tests.support.random_models import (
    BEAM,
    CPU,
    GREEDY,
    SAMPLES,
    decode,
    stock_tokens,
    teacher_forced,
)

pytestmark = pytest.mark.large_model

BART = "facebook/bart-large-cnn"
ARTICLE = (
    "Marlhaven is to get a £48 million tidal barrier, after councillors approved the scheme by 19 "
    "votes to 12 on Tuesday. The barrier will stretch 310 metres across the River Tessel and "
    "protect about 2,400 homes. Council leader Miriam Oduya said that the town had been flooded "
    "four times in eleven years. Fishermen say that the gates will make the channel dangerous, "
    "and will ask the High Court to review the decision. Work is due to begin in March."
)


@pytest.fixture(scope="module")
def bart():
    return load_generator(BART, CPU)


def test_bart_large_cnn_equals_stock_in_tokens_and_probabilities(bart):
    model = AutoModelForSeq2SeqLM.from_pretrained(BART)
    source = AutoTokenizer.from_pretrained(BART).encode(ARTICLE)
    assert isinstance(bart.decoder, BartDecoder)
    assert bart.prompt.fill(ARTICLE).ids == source
    found = decode(bart.decoder, [BEAM, GREEDY, *SAMPLES[:3]], source)
    assert found[0].tokens == stock_tokens(model, 4, source)
    assert found[1].tokens == stock_tokens(model, 1, source)
    for hypothesis in found:
        expected = teacher_forced(model, hypothesis.tokens, source)
        assert hypothesis.log_probability == pytest.approx(expected, abs=2e-3)


def test_bart_large_cnn_reads_1024_tokens_and_takes_special_tokens_for_text(bart):
    ids = bart.prompt.fill("The <mask> and </s> and <pad> tags. " + ARTICLE * 20).ids
    assert len(ids) == 1024
    assert [token for token in ids if token in bart.tokenizer.all_special_ids] == [0, 2]


def test_a_model_from_the_hub_knows_its_commit(bart):
    assert re.fullmatch("[0-9a-f]{40}", bart.revision)


@pytest.mark.parametrize("name", ["google-t5/t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_other_kinds_of_model_summarize_with_no_prompt_given(name):
    [candidate] = load_generator(name, CPU).generate(ARTICLE, [GREEDY], seed=0).candidates
    assert "barrier" in candidate.text
    assert "Summarize" not in candidate.text
    assert candidate.token_count > 20
