"""A table with one row a label, for pandas and Excel."""

import csv
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from annotation.records.labels import Answer, FinalLabel
from annotation.records.panel import Panel
from annotation.records.types import EntityRecord, ItemRecord, LabelRecord, Record

Cells = tuple[Any, ...]

COLUMNS = (
    *("item", "document_id", "system", "systems", "run", "nehr"),
    *("entity", "start", "end", "type", "match", "rule", "added", "weight"),
    *("annotator", "simulated", "status", "origin", "usage"),
    *("independent_status", "independent_origin", "independent_usage", "suggested"),
    *("corrected_start", "corrected_end", "evidence_start", "evidence_end", "note"),
    *("final_status", "final_origin", "final_usage", "adjudicated", "summary"),
)
_FORMULA_STARTS = ("=", "+", "-", "@")
_NO_SPAN = (None, None)


def tidy_text(records: Iterable[Record], final_only: bool) -> Iterator[str]:
    """The records are a study's items. Only the labels of those who finished are written."""
    # Excel reads UTF-8 only after a byte-order mark; pandas drops the mark.
    yield f"\ufeff{_cells(COLUMNS)}\r\n"
    for number, record in enumerate(records, 1):
        yield "".join(_rows(number, record, final_only))


def as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    risky = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if risky else cell


class _Echo:
    """Makes a writer return its line, without the line's end."""

    def write(self, line: str) -> str:
        return line[:-2]


def _cells(cells: Cells) -> str:
    return csv.writer(_Echo()).writerow(cells)


def _rows(number: int, record: Record, final_only: bool) -> Iterator[str]:
    """Rows share most of their cells, so each run of cells is quoted once."""
    summary = record.summary
    assert summary is not None and summary.item is not None
    item, panel = summary.item, Panel(summary.item)
    names = map(as_text, (record.document.key, summary.system, "; ".join(item.systems)))
    first = _cells((number, *names, summary.run, summary.scores and summary.scores.nehr))
    last = _cells((as_text(summary.text),))
    for entity in summary.entities:
        final = panel.final_label(entity)
        if not final_only:
            answers = list(map(_label, panel.labels(entity)))
        else:
            answers = [_cells(_final_as_label(panel, entity, final))] if final else []
        about = _cells(_entity(summary.text, item, entity))
        outcome = _cells((*_final(final), entity.verdict is not None))
        for answer in answers:
            yield f"{first},{about},{answer},{outcome},{last}\r\n"


def _entity(summary: str, item: ItemRecord, entity: EntityRecord) -> Cells:
    match = entity.match
    return (
        *(as_text(summary[entity.start : entity.end]), entity.start, entity.end),
        *(as_text(entity.type), match and match.kind, match and as_text(match.rule or "")),
        *(entity.added, 1 / (item.draw_chance or 1) / (entity.draw_chance or 1)),
    )


@lru_cache(maxsize=2_000)
def _label(label: LabelRecord) -> str:
    author = as_text(label.annotator.name), label.annotator.simulated
    answers = *_answer(label.answer), *_answer(label.independent), label.suggested
    spans = *(label.corrected or _NO_SPAN), *(label.evidence or _NO_SPAN)
    return _cells((*author, *answers, *spans, as_text(label.note)))


def _final_as_label(panel: Panel, entity: EntityRecord, final: FinalLabel) -> Cells:
    person, verdict = panel.final_person(entity), entity.verdict
    corrected, note = (verdict.corrected, verdict.note) if verdict else (None, "")
    return (
        *(person.name, person.simulated, *_final(final), *_answer(None), None),
        *(*(corrected or _NO_SPAN), *_NO_SPAN, as_text(note)),
    )


def _answer(answer: Answer | FinalLabel | None) -> Cells:
    return (answer.status, answer.origin, answer.usage) if answer else (None, None, None)


def _final(final: FinalLabel | None) -> Cells:
    if final and not final.resolved:
        return "unresolved", final.origin, final.usage
    return _answer(final)
