import pytest
import torch
from transformers import DebertaV2Config, DebertaV2ForSequenceClassification

from pipeline.backends.deberta import PackedDeberta, suits

LONGEST = 40
LIKE_V3 = {
    "relative_attention": True,
    "position_buckets": 16,  # So few that far tokens share one, as in a long text.
    "pos_att_type": ["p2c", "c2p"],
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
}


def random_deberta(**changes):
    config = DebertaV2Config(
        vocab_size=50,
        hidden_size=16,
        pooler_hidden_size=16,
        intermediate_size=24,
        num_attention_heads=2,
        num_hidden_layers=3,
        max_position_embeddings=LONGEST,
        initializer_range=0.4,
        num_labels=3,
        **LIKE_V3 | changes,
    )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        return DebertaV2ForSequenceClassification(config).eval()


def test_texts_laid_end_to_end_get_the_logits_that_stock_transformers_gives_each():
    model = random_deberta()
    texts = [[(7 * n + length) % 50 for n in range(length)] for length in (5, LONGEST, 1, 17)]

    with torch.inference_mode():
        stock = torch.cat([model(torch.tensor([text])).logits for text in texts])
        packed = PackedDeberta(model, LONGEST).logits(texts)

    assert suits(model)
    torch.testing.assert_close(packed, stock, atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    "change",
    [
        {"relative_attention": False},
        {"share_att_key": False},
        {"pos_att_type": ["c2p"]},
        {"position_biased_input": True},
        {"type_vocab_size": 2},
        {"conv_kernel_size": 3},
    ],
)
def test_another_architecture_is_left_to_stock_transformers(change):
    assert not suits(random_deberta(**change))
