from dataclasses import dataclass, field, fields


@dataclass(slots=True)
class Additions:
    """How much an import added."""

    documents: int = 0
    summaries: int = 0
    entities: int = 0
    items: int = 0
    labels: int = 0
    verdicts: int = 0
    marks: int = 0
    accounts: int = 0
    updated: int = field(default=0, metadata={"counts_rows": True})
    """Stored documents and summaries that gained something, such as a reference or labels."""
    differing: int = field(default=0, metadata={"counts_rows": True})
    """Rows whose metadata disagrees with what is stored, which stays."""

    def describe(self) -> str:
        counts = {f.name: getattr(self, f.name) for f in fields(self) if not f.metadata}
        added = [counted(n, name) for name, n in counts.items() if n]
        sentences = [f"Added {', '.join(added)}."] if added else []
        if self.updated:
            sentences.append(f"Added to {self.updated:,} that the study had already.")
        if not sentences:
            sentences.append("Nothing was added: the study has all of this already.")
        if self.differing:
            sentences.append(
                f"In {counted(self.differing, 'rows')}, other columns differ from what is stored; "
                "the stored values were kept."
            )
        return " ".join(sentences)


def counted(number: int, plural: str) -> str:
    singular = plural.replace("ies", "y").removesuffix("s")
    return f"{number:,} {singular if number == 1 else plural}"
