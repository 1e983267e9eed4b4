"""Results as Markdown tables, ready for the manual."""

from collections.abc import Sequence


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print_header(*header)
    for row in rows:
        print_row(*row)
    print()


def print_header(*cells: str) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_row(*cells: object) -> None:
    """At once, since the next may take minutes to measure."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)
