"""A real BART that is small enough to build in every test run, with no download."""

from pathlib import Path

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import (
    BartConfig,
    BartForConditionalGeneration,
    GenerationConfig,
    PreTrainedTokenizerFast,
)

SPECIAL_TOKENS = ["<s>", "<pad>", "</s>", "<unk>"]
# Each sentence takes one word from each slot, in order.
SLOTS = [
    ["Alice", "Omar", "Priya", "Jonas"],
    ["opened", "closed", "visited", "bought"],
    ["12", "40", "three", "250"],
    ["schools", "bridges", "farms", "shops"],
    ["in", "near", "outside"],
    ["Paris", "Leeds", "Nairobi", "Oslo"],
    ["on", "last"],
    ["Monday.", "Tuesday.", "Friday."],
]
WORDS = SPECIAL_TOKENS + [word for slot in SLOTS for word in slot]
MAX_SOURCE_TOKENS = 256


def build_tiny_tokenizer():
    vocabulary = {word: index for index, word in enumerate(WORDS)}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        bos_token="<s>",
        pad_token="<pad>",
        eos_token="</s>",
        unk_token="<unk>",
        model_max_length=MAX_SOURCE_TOKENS,
        model_input_names=["input_ids", "attention_mask"],
    )


def build_tiny_bart(folder):
    """Save a generator that writes sentences like "Omar visited 12 farms near Oslo on Friday."

    Its weights are random, except that each position favours its slot's words. Which of them it
    picks depends on the source, though not on its meaning.
    """
    config = BartConfig(
        vocab_size=len(WORDS),
        d_model=32,
        encoder_layers=1,
        decoder_layers=1,
        encoder_attention_heads=2,
        decoder_attention_heads=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        max_position_embeddings=MAX_SOURCE_TOKENS,
        init_std=0.12,
    )
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.manual_seed(0)
        model = BartForConditionalGeneration(config)
        _favour_one_slot_at_each_position(model)
    model.generation_config = GenerationConfig(
        bos_token_id=0,
        pad_token_id=1,
        eos_token_id=2,
        decoder_start_token_id=2,
        forced_bos_token_id=0,
        forced_eos_token_id=2,
        max_length=len(SLOTS) + 3,
        no_repeat_ngram_size=3,
    )
    model.save_pretrained(folder)
    build_tiny_tokenizer().save_pretrained(folder)
    return Path(folder)


def _favour_one_slot_at_each_position(model):
    steps = [["<s>"], *SLOTS, ["</s>"]]
    positions = model.model.decoder.embed_positions.weight[2:]  # BART skips two rows.
    words = model.model.shared.weight
    words *= 2
    words[:, : len(steps)] = 0
    for step, slot in enumerate(steps):
        positions[step, step] = 30
        words[[WORDS.index(word) for word in slot], step] = 4
