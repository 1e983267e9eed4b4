"""Is this entity in that source? Exactly, as a variation under a named rule, or not at all."""

from collections.abc import Mapping

from pipeline.matching.rules import REGISTRY
from pipeline.matching.source import Source

RULES: Mapping[str, str] = {rule.name: rule.description for rule in REGISTRY}
"""Each variation rule's name, with a sentence that explains it."""

__all__ = ["RULES", "Source"]
