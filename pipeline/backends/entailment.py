"""How far a source entails a summary, by a natural language inference model."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification

from pipeline.backends.devices import choose_dtype
from pipeline.backends.encoding import input_limit, load_fast_tokenizer
from pipeline.backends.linear import speed_up
from pipeline.backends.loading import load_weights, loading, quiet, revision_of
from pipeline.candidates import Checkpoint

_SLACK = 8  # A piece of text can take a few more tokens alone than it did in its place.


class EntailmentModel:
    def __init__(self, name: str, device: torch.device) -> None:
        self.name = name
        with loading("entailment model", name):
            dtype = choose_dtype(device, wide_range=True)
            model = load_weights(AutoModelForSequenceClassification, name, dtype=dtype)
            self._model = model.to(device)
            speed_up(self._model)
            self._tokenizer = load_fast_tokenizer(name, split_special_tokens=True)
            labels = model.config.id2label
            entailed = [i for i, label in labels.items() if label.lower().startswith("entail")]
            if not entailed:
                raise ValueError('none of its labels is "entailment"')
        self._entailed = entailed[0]
        self._limit = input_limit(model, self._tokenizer)
        self.revision = revision_of(model)

    def score(self, source: str, summary: str, checkpoint: Checkpoint | None = None) -> float:
        """The probability of entailment, under the window of the source that gives the highest.

        A summary that would fill over half of the model's input is cut into parts, and scores as
        its least entailed part.
        """
        parts = self._windows(summary, self._limit // 2, overlap=0)
        return min(self._best_window(source, part, checkpoint) for part in parts)

    def _best_window(self, source: str, claim: str, checkpoint: Checkpoint | None) -> float:
        room = self._limit - len(self._offsets(claim)) - _SLACK
        best = 0.0
        for window in self._windows(source, room, overlap=room // 4):
            if checkpoint:
                checkpoint()
            pair = self._tokenizer(
                window, claim, truncation="only_first", max_length=self._limit, return_tensors="pt"
            )
            with torch.inference_mode():
                logits = self._model(**pair.to(self._model.device)).logits[0]
            best = max(best, logits.float().softmax(-1)[self._entailed].item())
        return best

    def _windows(self, text: str, size: int, overlap: int) -> list[str]:
        offsets = self._offsets(text)
        if len(offsets) <= size:
            return [text]
        starts = range(0, len(offsets) - overlap, size - overlap)
        return [text[offsets[i][0] : offsets[min(i + size, len(offsets)) - 1][1]] for i in starts]

    def _offsets(self, text: str) -> Sequence[tuple[int, int]]:
        with quiet():
            tokens = self._tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
        return tokens["offset_mapping"]
