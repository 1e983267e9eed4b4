"""What a snapshot records of how a study was made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class RunFacts:
    number: int
    configuration: Mapping[str, Any]
    provenance: Mapping[str, Any]
    """The models' revisions, the devices and the libraries' versions."""


@dataclass(frozen=True, slots=True)
class SampleFacts:
    number: int
    design: str
    systems: Sequence[str]
    run: int | None
    seed: int
    eligible: int
    drawn: int | None
    annotators: int | None
    detectors: Sequence[Mapping[str, Any]]


@dataclass(frozen=True, slots=True)
class StudyFacts:
    documents: int
    runs: Sequence[RunFacts]
    samples: Sequence[SampleFacts]
