from itertools import product

import pytest
import torch
from transformers import TemperatureLogitsWarper, TopKLogitsWarper, TopPLogitsWarper

from pipeline.backends.decoding.sampling import Sampler, draws_of
from pipeline.candidates import Decoding, Strategy
from pipeline.presets import get_preset
from tests.support.random_models import CPU, GREEDY, SAMPLES, requests_for

VOCABULARY = 2000
PAPER = [d for d in get_preset("paper").decodings if d.strategy is Strategy.SAMPLE]
WITHOUT_TOP_K = [
    Decoding(Strategy.SAMPLE, temperature=temperature, top_k=top_k, top_p=top_p)
    for temperature, top_k, top_p in product([None, 0.5, 1.5], [None, 9999], [None, 1e-9, 0.8, 1.0])
]


def random_scores(rows, spread=3.0):
    scores = torch.randn(rows, VOCABULARY, generator=torch.Generator().manual_seed(0)) * spread
    scores[:, ::7] = -torch.inf
    return scores


def first_draws(decodings):
    return [next(draws_of(request)) for request in requests_for(decodings)]


def stock_distribution(scores, decoding):
    scores = scores[None]
    if decoding.temperature:
        scores = TemperatureLogitsWarper(decoding.temperature)(None, scores)
    if decoding.top_k:
        scores = TopKLogitsWarper(decoding.top_k)(None, scores)
    if decoding.top_p:
        scores = TopPLogitsWarper(decoding.top_p)(None, scores)
    return scores[0].softmax(0)


def our_distributions(scores, decodings, shortlist):
    sampler = Sampler(decodings, scores.shape[1], CPU)
    positions = torch.arange(len(decodings))
    tokens, probabilities = sampler.distribution(scores, positions, shortlist=shortlist)
    return torch.zeros_like(scores).scatter(1, tokens, probabilities / probabilities.sum(1, True))


@pytest.mark.parametrize("spread", [0.5, 3.0])
@pytest.mark.parametrize(("decodings", "shortlist"), [(PAPER, True), (WITHOUT_TOP_K, False)])
def test_each_rows_distribution_equals_that_of_the_stock_processors(decodings, shortlist, spread):
    scores = random_scores(len(decodings), spread)
    ours = our_distributions(scores, decodings, shortlist)
    stock = torch.stack(list(map(stock_distribution, scores, decodings)))
    assert torch.equal(ours > 0, stock > 0)
    torch.testing.assert_close(ours, stock)


@pytest.mark.parametrize("top_p", [0.5, 0.9, 0.97])
def test_a_long_tail_of_unlikely_tokens_counts_towards_top_p(top_p):
    likely = torch.linspace(1, 3, 200).softmax(0) * 0.99
    scores = torch.cat([likely, torch.full((VOCABULARY,), 0.01 / VOCABULARY)]).log()
    decoding = Decoding(Strategy.SAMPLE, top_p=top_p)
    [ours] = our_distributions(scores[None], [decoding], shortlist=False)
    assert torch.equal(ours > 0, stock_distribution(scores, decoding) > 0)


def test_top_k_keeps_tokens_that_tie_with_the_last_as_stock_does():
    scores = torch.tensor([[3.0, 1.0, 2.0, 2.0, 2.0, 0.0]])
    decoding = Decoding(Strategy.SAMPLE, top_k=2)
    [ours] = our_distributions(scores, [decoding], shortlist=True)
    torch.testing.assert_close(ours, stock_distribution(scores[0], decoding))


@pytest.mark.parametrize("decoding", SAMPLES)
def test_draws_follow_the_filtered_distribution(decoding):
    draws = 5000
    scores = torch.tensor([-torch.inf, *torch.linspace(0, 3, 18).roll(5), -torch.inf])
    sampler = Sampler([decoding] * draws, len(scores), CPU)
    tokens = sampler.choose(scores.expand(draws, -1), range(draws), first_draws([decoding] * draws))
    shares = tokens.bincount(minlength=len(scores)) / draws
    expected = stock_distribution(scores, decoding)
    assert torch.equal(shares > 0, expected > 0)
    torch.testing.assert_close(shares, expected, atol=0.025, rtol=0)


def test_greedy_rows_take_the_best_token_beside_sampling_rows():
    scores = random_scores(12, spread=0.1)
    sampler = Sampler([GREEDY, *SAMPLES] * 2, VOCABULARY, CPU)
    tokens = sampler.choose(scores, range(12), first_draws([GREEDY, *SAMPLES] * 2))
    assert tokens[[0, 6]].tolist() == scores[[0, 6]].argmax(1).tolist()


def test_a_row_draws_afresh_at_each_step():
    [request] = requests_for([Decoding(Strategy.SAMPLE)])
    sampler, draws = Sampler([request.decoding], VOCABULARY, CPU), draws_of(request)
    flat = torch.zeros(1, VOCABULARY)
    assert len({sampler.choose(flat, [0], [next(draws)]).item() for _ in range(20)}) > 15
