"""What an export can be asked for."""

from dataclasses import dataclass
from enum import StrEnum


class ExportFormat(StrEnum):
    FAITHBENCH = "faithbench"
    JSONL = "jsonl"
    CSV = "csv"


class Labels(StrEnum):
    ALL = "all"
    FINAL = "final"


_FILES = {
    ExportFormat.FAITHBENCH: ("faithbench.json", "application/json"),
    ExportFormat.JSONL: ("jsonl", "application/jsonl"),
    ExportFormat.CSV: ("csv", "text/csv"),
}


@dataclass(frozen=True, slots=True)
class ExportOptions:
    format: ExportFormat
    labels: Labels = Labels.ALL
    """JSON Lines always holds every label and verdict."""
    pseudonyms: bool = False

    @property
    def media_type(self) -> str:
        return _FILES[self.format][1]

    def file_name(self, study: str) -> str:
        final = self.labels is Labels.FINAL and self.format is not ExportFormat.JSONL
        return f"{study}{'-final' * final}.{_FILES[self.format][0]}"
