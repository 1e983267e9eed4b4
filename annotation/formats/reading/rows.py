"""One row, of a table or of JSON, to a record."""

import ast
import json
import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

from annotation.formats import limits
from annotation.formats.reading import judgements, provenance, values
from annotation.formats.reading.columns import Columns, Field
from annotation.formats.reading.json_rows import parse_json
from annotation.formats.reading.values import Keys
from annotation.records.types import (
    ENGLISH,
    FIRST_RULES,
    DocumentRecord,
    EntitiesFrom,
    EntityRecord,
    Record,
    Scores,
    SummaryRecord,
)
from annotation.wording import quoted
from pipeline.entities import Match, MatchKind
from pipeline.errors import NehrError
from pipeline.languages import language_code
from pipeline.nehr import nehr

_STUDY_KEYS = frozenset(("labels", "verdict", "to_label", "draw_chance", "added"))
_MATCH_KEYS = frozenset(("match", "rule", "source_start", "source_end"))
_ENTITY_KEYS = _STUDY_KEYS | _MATCH_KEYS | {"text", "start", "end", "type"}
# A key of one of these names is ours only if it has our shape; any other is a plain column.
_NATIVE_SHAPES: dict[str, tuple[type, ...]] = {
    "nehr": (float, int),
    "nehr_exact": (float, int),
    "metadata": (dict,),
    "document_metadata": (dict,),
    "marks": (list,),
    "readings": (list,),
}
# These have names that other data sets use too, so they are ours only in a line that we wrote.
_EXPORT_KEYS = frozenset(("entities_from", "scored", "scores", "item", "jobs", "study"))
# Ours only in a line that states the rules' version, which those of 0.1.0 don't.
_VERSIONED_KEYS = frozenset(("rules_version", "scored_language", "notices"))
_NO_VALUE = ("", "NA")  # R writes a gap so, and "na" would be Nauruan.
_WHOLE_FLOAT = re.compile(r"([0-9]+)\.0")  # pandas writes 7 so in a column that has a gap.
_LONGEST_LITERAL = 200_000


def read_row(row: Keys, columns: Columns, place: str, *, keep_empty: bool = False) -> Record:
    native, extra = _split(row, columns)
    source = read_source(row, columns.fields[Field.SOURCE])
    reference = _field(row, columns, Field.REFERENCE, limits.SUMMARY)
    summary = _summary(row, columns, native, extra, source, keep_empty)
    metadata = values.mapping(native, "document_metadata")
    key = values.name(row, columns.fields[Field.ID]) if Field.ID in columns.fields else ""
    document = DocumentRecord(
        key or None,
        source,
        reference if reference.strip() else None,
        metadata if summary else extra | metadata,
        provenance.read_jobs(native),
        _language(language_cell(row, columns)),
    )
    system = _system(row, columns) if keep_empty else ""
    return Record(document, summary, provenance.read_study(native), place, system)


def read_source(row: Keys, column: str) -> str:
    source = values.text(row, column, limits.SOURCE)
    if not source or source.isspace():
        raise NehrError(f"{quoted(column)} is empty")
    return source


def language_cell(row: Keys, columns: Columns) -> str:
    """What the row says of its language, whether or not that names one."""
    cell = row.get(columns.fields[Field.LANGUAGE]) if Field.LANGUAGE in columns.fields else None
    words = "" if cell is None else str(cell).strip()[: limits.NAME]
    return "" if words in _NO_VALUE else words


@lru_cache(maxsize=256)
def _language(cell: str) -> str:
    try:
        return language_code(cell) if cell else ""
    except NehrError:  # The file's layout counts these rows, and tells its user.
        return ""


def with_cells_parsed(row: dict[str, Any], columns: Columns) -> dict[str, Any]:
    """A table's row as JSON would give it: its texts as text, and its entities as a list."""
    for field, column in columns.fields.items():
        cell = row.get(column)
        if field is Field.ENTITIES and isinstance(cell, str):
            row[column] = _entity_cell(cell, column)
        elif field is Field.ID and (whole := _WHOLE_FLOAT.fullmatch(str(cell).strip())):
            row[column] = whole[1]
        elif cell is not None and not isinstance(cell, str) and field is not Field.LANGUAGE:
            row[column] = str(cell) if isinstance(cell, bool) else values.name(row, column)
    return row


def _entity_cell(cell: str, column: str) -> Any:
    try:
        return parse_json(cell)
    except ValueError:
        pass
    try:
        # pandas writes a list as Python does.
        return parse_json(json.dumps(ast.literal_eval(cell[:_LONGEST_LITERAL].strip())))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        raise NehrError(
            f'{quoted(column)} must be a JSON list like [{{"start": 0, "end": 4}}], '
            f"but is {quoted(cell)}"
        ) from None


def _split(row: Keys, columns: Columns) -> tuple[dict[str, Any], dict[str, Any]]:
    """The other columns: those of the native shape, and the rest, which are metadata."""
    native, extra = {}, {}
    exported = "entities_from" in row or ("nehr_exact" in row and row.get("summary", "") is None)
    generated = provenance.is_generated(row)
    for column in columns.others:
        value = row.get(column)
        if (
            type(value) in _NATIVE_SHAPES.get(column, ())
            or (exported and column in _EXPORT_KEYS)
            or (exported and column in _VERSIONED_KEYS and "rules_version" in row)
            or (exported and column == Field.LANGUAGE and _language(str(value)) == value)
            or (generated and column in provenance.GENERATION_KEYS)
        ):
            native[column] = value
        elif value is not None:
            extra[column] = value
    if generated and provenance.has_named_run(row):
        extra["run"] = row["run"]
    return native, extra | values.mapping(native, "metadata")


def _field(row: Keys, columns: Columns, field: Field, limit: int) -> str:
    return values.text(row, columns.fields[field], limit) if field in columns.fields else ""


def _system(row: Keys, columns: Columns) -> str:
    column = columns.fields.get(Field.SYSTEM)
    return values.name(row, column) if column else values.name({"system": columns.system}, "system")


def _summary(
    row: Keys, columns: Columns, native: Keys, extra: dict[str, Any], source: str, keep_empty: bool
) -> SummaryRecord | None:
    text = _field(row, columns, Field.SUMMARY, limits.SUMMARY)
    column = columns.fields.get(Field.ENTITIES)
    spans = {"entities": row.get(column) if column else None}
    # A generator can write nothing, and then our export says that it is a summary all the same.
    if not text.strip() and "entities_from" not in native:
        if spans["entities"] or native.get("marks"):
            raise NehrError('there are spans, but no summary for them: "summary" is empty')
        if not keep_empty or Field.SUMMARY not in columns.fields:
            return None
        if row.get(columns.fields[Field.SUMMARY]) is None:
            return None
        spans["entities"] = []
    listed = native.get("item") is not None
    entities = values.parts(spans, "entities", "entity", lambda e: _entity(e, source, text, listed))
    _check_added_once(entities)
    names_nothing = spans["entities"] == [] and "nehr" in row and "entities_from" not in native
    scores = _scores(native, entities, names_nothing)
    if scores is None:
        extra = extra | {key: native[key] for key in ("nehr", "nehr_exact") if key in native}
    elif scores.notices and extra.get("notice") == " ".join(scores.notices):
        extra = {key: value for key, value in extra.items() if key != "notice"}
    if scores and scores.support is not None:
        entities = tuple(map(_with_support, entities))
    summary = SummaryRecord(
        text,
        _system(row, columns),
        extra,
        entities,
        _entities_from(native, spans["entities"]),
        scores,
        provenance.read_generation(native) if provenance.is_generated(native) else None,
    )
    return judgements.with_work(summary, native, source)


def _entities_from(native: Keys, entities: list[Any] | None) -> EntitiesFrom | None:
    if stated := values.choice(native, "entities_from", EntitiesFrom):
        return EntitiesFrom(stated)
    if "entities_from" in native:
        found = any(not entity.get("added") for entity in entities or ())
        return EntitiesFrom.FILE if found else None
    return None if entities is None else EntitiesFrom.FILE


def _entity(keys: Keys, source: str, summary: str, listed: bool) -> EntityRecord:
    span = values.span(keys, "", summary, "summary", "text")
    if span is None:
        raise NehrError('"start" and "end" are missing')
    extra = {key: value for key, value in keys.items() if key not in _ENTITY_KEYS}
    kind, match = values.text(keys, "type", 100).strip(), _match(keys, source)
    if not listed and _STUDY_KEYS.isdisjoint(keys):
        return EntityRecord(*span, kind, match, extra)
    labels = judgements.read_labels(keys, source, summary)
    verdict = judgements.read_verdict(keys, summary)
    added = values.flag(keys, "added")
    to_label = values.flag(keys, "to_label", listed) or (bool(labels or verdict) and not added)
    chance = values.chance(keys, "draw_chance")
    return EntityRecord(*span, kind, match, extra, to_label, chance, added, labels, verdict)


def _with_support(entity: EntityRecord) -> EntityRecord:
    """An entity's `support` is ours only where its summary has one. Elsewhere it is metadata."""
    support = entity.metadata.get("support")
    if not (isinstance(support, int | float) and 0 <= support <= 1) or isinstance(support, bool):
        return entity
    others = {key: value for key, value in entity.metadata.items() if key != "support"}
    return replace(entity, support=float(support), metadata=others)


def _match(keys: Keys, source: str) -> Match | None:
    if keys.get("match") is None or not (kind := values.choice(keys, "match", MatchKind)):
        return None
    start, end = values.span(keys, "source_", source, "source") or (None, None)
    return Match(MatchKind(kind), values.text(keys, "rule", 40) or None, start, end)


def _check_added_once(entities: tuple[EntityRecord, ...]) -> None:
    added = [(entity.start, entity.end) for entity in entities if entity.added]
    if len(set(added)) < len(added):
        raise NehrError("two added entities have the same span")


def _scores(native: Keys, entities: tuple[EntityRecord, ...], names_nothing: bool) -> Scores | None:
    """A summary is scored once each of its entities has a match."""
    matches = [entity.match for entity in entities if not entity.added]
    if not all(matches) or not values.flag(native, "scored", bool(matches) or names_nothing):
        return None
    kinds = [match.kind for match in matches if match]
    stated, stated_exact = (values.number(native, key, 0, 100) for key in ("nehr", "nehr_exact"))
    others = values.mapping(native, "scores")
    unstated = FIRST_RULES if "entities_from" in native else None
    version = values.count(native, "rules_version") if "rules_version" in native else unstated
    language = values.name(native, "scored_language", limits.LANGUAGE)
    return Scores(
        nehr(kinds, variations=True) if stated is None else stated,
        nehr(kinds, variations=False) if stated_exact is None else stated_exact,
        values.number(others, "rouge1"),
        values.number(others, "rouge2"),
        values.number(others, "rougeL"),
        values.number(others, "entailment"),
        values.count(others, "run"),
        values.number(others, "support", 0, 1),
        version,
        language or (ENGLISH if version else ""),
        values.texts(native, "notices", limits.SUMMARY),
    )
