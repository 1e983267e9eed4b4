"""Scripts that a user of stock transformers or CTranslate2 would write. They tag nothing.

Neither can give each row its own filters, so all samples take the middle of the paper's grid.
Stock transformers is spared the log-probabilities.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig

BEAMS, TEMPERATURE, TOP_K, TOP_P = 4, 0.7, 50, 0.85
MAX_SOURCE_TOKENS = 1024
# CTranslate2 copies the source for each row, which takes 0.1 GB.
ROWS_A_BATCH = 96


def transformers(sources: list[str], asked: argparse.Namespace) -> Iterator[list[str]]:
    tokenizer = AutoTokenizer.from_pretrained(asked.model)
    dtype = torch.float32 if asked.device == "cpu" else torch.float16
    model = AutoModelForSeq2SeqLM.from_pretrained(asked.model, dtype=dtype).to(asked.device)
    torch.manual_seed(0)
    print("Summarising", file=sys.stderr, flush=True)
    for source in sources:
        input_ids = tokenizer.encode(
            source, truncation=True, max_length=MAX_SOURCE_TOKENS, return_tensors="pt"
        ).to(asked.device)
        samples = model.generate(
            input_ids,
            do_sample=True,
            num_beams=1,
            num_return_sequences=asked.candidates - 1,
            temperature=TEMPERATURE,
            top_k=TOP_K,
            top_p=TOP_P,
        )
        beam = model.generate(input_ids, num_beams=BEAMS)
        yield tokenizer.batch_decode([*beam, *samples], skip_special_tokens=True)


def ctranslate2(sources: list[str], asked: argparse.Namespace) -> Iterator[list[str]]:
    from ctranslate2 import Translator, set_random_seed

    set_random_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(asked.model)
    settings = GenerationConfig.from_pretrained(asked.model)
    device = torch.device(asked.device)
    translator = Translator(
        str(asked.converted),
        device=device.type,
        device_index=device.index or 0,
        compute_type="int8",
        inter_threads=asked.replicas,
        intra_threads=max(torch.get_num_threads() // asked.replicas, 1),
    )
    print("Summarising", file=sys.stderr, flush=True)
    encoded = tokenizer(sources, truncation=True, max_length=MAX_SOURCE_TOKENS)["input_ids"]
    batch = list(map(tokenizer.convert_ids_to_tokens, encoded))
    forced = settings.forced_bos_token_id
    prefix = [] if forced is None else tokenizer.convert_ids_to_tokens([forced])
    rules = {
        "target_prefix": [prefix] * len(batch),
        "min_decoding_length": max(settings.min_length - 1, 1),
        "max_decoding_length": settings.max_length - 1,
        "no_repeat_ngram_size": settings.no_repeat_ngram_size,
        "return_scores": True,
    }

    def batch_size(rows: int) -> int:
        """Small enough that no replica idles."""
        return max(min(ROWS_A_BATCH // rows, len(batch)) // asked.replicas, 1)

    samples = translator.translate_batch(
        batch,
        max_batch_size=batch_size(asked.candidates),
        beam_size=1,
        num_hypotheses=asked.candidates - 1,
        sampling_temperature=TEMPERATURE,
        sampling_topk=TOP_K,
        sampling_topp=TOP_P,
        **rules,
    )
    beams = translator.translate_batch(
        batch,
        max_batch_size=batch_size(BEAMS),
        beam_size=BEAMS,
        length_penalty=settings.length_penalty,
        **rules,
    )
    for beam, drawn in zip(beams, samples, strict=True):
        ids = map(tokenizer.convert_tokens_to_ids, beam.hypotheses + drawn.hypotheses)
        yield tokenizer.batch_decode(list(ids), skip_special_tokens=True)


def main() -> None:
    peers = {"transformers": transformers, "ctranslate2": ctranslate2}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=peers)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--candidates", type=int, required=True)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--converted", type=Path)
    parser.add_argument("--replicas", type=int, default=1)
    asked = parser.parse_args()
    with asked.file.open(encoding="utf-8") as lines:
        sources = [json.loads(line)["article"] for line in lines]
    for texts in peers[asked.peer](sources, asked):
        print(json.dumps({"candidates": [{"summary": text} for text in texts]}))


if __name__ == "__main__":
    main()
