"""What a run is asked to do, and how that is stored."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from pipeline.presets import Preset
from pipeline.selection import Probability

MAX_SEED = 2**31 - 1

_GENERATING = ("generator", "prompt", "probability", "candidates", "seed")
# What a preset needs to be whole, where a run has no use for it.
_UNUSED = {
    "generator": "",
    "nli": "",
    "probability": Probability.TOTAL,
    "candidates": [{"strategy": "greedy"}],
}


@dataclass(frozen=True, slots=True)
class RunSettings:
    preset: Preset
    seed: int = 0
    score_only: bool = False
    entailment: bool = False

    def as_configuration(self) -> dict[str, Any]:
        """All that a worker needs, and nothing that plays no part in the results."""
        unused = {"description", *(_GENERATING if self.score_only else ())}
        if not self.entailment:
            unused.add("nli")
        data = {"preset": self.preset.name, **self.preset.as_data(), "seed": self.seed}
        data |= {"score_only": self.score_only, "entailment": self.entailment}
        return {key: value for key, value in data.items() if key not in unused}

    @classmethod
    def from_configuration(cls, data: dict[str, Any]) -> "RunSettings":
        preset = Preset.from_data(data["preset"], _UNUSED | data)
        return cls(preset, data.get("seed", 0), data["score_only"], data["entailment"])

    @property
    def fingerprint(self) -> str:
        """Equal for settings that give equal results, whatever their preset is called."""
        data = self.as_configuration() | {"preset": ""}
        return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()
