"""How a file was understood, to tell its user."""

from dataclasses import dataclass, field

from annotation.formats.errors import quoted
from annotation.formats.reading.columns import Field


@dataclass(slots=True)
class Layout:
    """Of one file or sheet. It fills in as the rows are read."""

    name: str
    format: str
    encoding: str | None = None
    rows: int = 0
    columns: list[str] = field(default_factory=list)
    fields: dict[Field, str] = field(default_factory=dict)
    mappable: bool = True
    """False where the format fixes what is what."""

    @property
    def other_columns(self) -> list[str]:
        return [column for column in self.columns if column not in self.fields.values()]

    def describe(self) -> str:
        kind = f"{self.format} in {self.encoding}" if self.encoding else self.format
        text = f"{self.name}: {kind}, {self.rows:,} {'row' if self.rows == 1 else 'rows'}"
        taken = [f"{f} from {quoted(self.fields[f])}" for f in Field if f in self.fields]
        if taken:
            text += f"; {', '.join(taken)}"
        if self.other_columns:
            text += f"; also kept: {', '.join(map(quoted, self.other_columns[:20]))}"
        return f"{text}."
