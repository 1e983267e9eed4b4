"""What a run is asked to do, and how that is stored."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from pipeline.nehr import RULES_VERSION
from pipeline.presets import Preset
from pipeline.selection import Probability

MAX_SEED = 2**31 - 1

_GENERATING = ("generator", "prompt", "probability", "candidates", "seed")
_SUPPORTING = ("support_nli", "support_nli_by_language")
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
    support: bool = False
    language: str = ""
    """The code for documents that state none. Empty, theirs is detected."""
    terms: tuple[str, ...] = ()

    def as_configuration(self) -> dict[str, Any]:
        """All that a worker needs, and nothing that plays no part in the results."""
        unused = {"description", *(_GENERATING if self.score_only else ())}
        if not self.entailment:
            unused.add("nli")
        if not self.support:
            unused.update(_SUPPORTING)
        data = {"preset": self.preset.name, **self.preset.as_data(), "seed": self.seed}
        data |= {"score_only": self.score_only, "entailment": self.entailment}
        optional = {"support": self.support, "language": self.language, "terms": sorted(self.terms)}
        data |= {key: value for key, value in optional.items() if value}
        data["rules_version"] = RULES_VERSION
        return {key: value for key, value in data.items() if key not in unused}

    @classmethod
    def from_configuration(cls, data: dict[str, Any]) -> "RunSettings":
        preset = Preset.from_data(data["preset"], _UNUSED | data)
        return cls(
            preset,
            data.get("seed", 0),
            data["score_only"],
            data["entailment"],
            data.get("support", False),
            data.get("language", ""),
            tuple(data.get("terms", ())),
        )

    @property
    def fingerprint(self) -> str:
        """Equal for settings that give equal results, whatever their preset is called."""
        data = self.as_configuration() | {"preset": ""}
        return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def why_outdated(configuration: dict[str, Any]) -> str:
    """Why this release can't go on with a run that was started here. Empty if it can."""
    version = configuration.get("rules_version", 1)  # Release 0.1.0 recorded none.
    if version == RULES_VERSION:
        return ""
    return (
        f"This run was started under version {version} of the rules, and this release of nehr "
        f"has version {RULES_VERSION}. One run never mixes them: its results stay as they are, "
        "and a new run does the rest."
    )
