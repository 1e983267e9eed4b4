"""Reading a folder of word lists."""

import re
from collections import defaultdict
from importlib.resources.abc import Traversable

Row = tuple[str, ...]

_HEADING = re.compile(r"\[(\w+)\]")


def read_tables(folder: Traversable) -> dict[str, list[Row]]:
    """The lines of each table, cut at commas. Lines that start with # are comments.

    A line such as [months] starts a table. What comes before any is named after its file.
    """
    tables = defaultdict(list)
    for file in sorted(folder.iterdir(), key=lambda file: file.name):
        name = file.name.removesuffix(".txt")
        if name == file.name:
            continue
        for line in file.read_text(encoding="utf-8").splitlines():
            if heading := _HEADING.fullmatch(line):
                name = heading[1]
            elif line and not line.startswith("#"):
                tables[name].append(tuple(cell.strip() for cell in line.split(",")))
    return dict(tables)
