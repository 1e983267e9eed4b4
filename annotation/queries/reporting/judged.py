"""Reads what people have judged in a study, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from django.db.models import Exists, OuterRef, Q

from annotation.agreement.detectors import Detector, summary_scores
from annotation.agreement.judged import (
    BALANCED,
    UNTYPED,
    JudgedEntity,
    JudgedItem,
    JudgedMark,
    Judgement,
    Outcome,
)
from annotation.agreement.scoring import Scoring
from annotation.models import (
    Assignment,
    Entity,
    Item,
    Label,
    Mark,
    Sample,
    Study,
    TextReview,
    Verdict,
)
from annotation.queries.reporting.item_systems import ItemSystems, asked_systems
from annotation.records.labels import Answer, MarkLabel, final_label
from pipeline.entities import MatchKind

Namer = Callable[[int], str]
"""From an annotator's id to the name that the report gives them."""

_StoredLabel = tuple[int, bool, str, str, str, str, str, str]
"""The annotator, whether it was suggested, the answer and the independent answer."""

_MATCHES = {kind.value: kind for kind in MatchKind}
_answer = cache(Answer.parse)


def judged_items(
    study: Study, detectors: Sequence[Detector], name: Namer
) -> tuple[JudgedItem, ...]:
    """The study's own items, and the summaries that came with marks. Read it consistently."""
    read = TextReview.objects.filter(summary=OuterRef("pk"))
    summaries = list(
        study.summaries.filter(Q(item__kind=Item.Kind.STUDY) | Q(Exists(read), item=None))
        .order_by("pk")
        .values(
            *("pk", "document", "system", "metadata", "run__number"),
            *("scored", "entities_given", "nehr", "entailment", "support"),
            *("rules_version", "notices"),
            *("item", "item__systems", "item__sample", "item__finished", "item__draw_chance"),
        )
    )
    samples = {sample.pk: sample for sample in study.samples.select_related("run")}
    frames = _frames(samples.values())
    entities, partly_asked = _entities(study, summaries, name)
    readers, reviews, marks = _readers(study, name), _text_reviews(study, name), _marks(study, name)
    systems = ItemSystems(samples.values())
    for row in summaries:
        names = row["item__systems"] or [row["system"]]
        systems.add(row["pk"], names, row["run__number"], samples.get(row["item__sample"]))

    def item(row: dict[str, Any]) -> JudgedItem:
        pk, sample = row["pk"], samples.get(row["item__sample"])
        design = sample.design if sample else ""
        tagged = row["item"] and (row["scored"] or row["entities_given"])
        return JudgedItem(
            id=pk,
            document=row["document"],
            entities=tuple(entities[pk]),
            systems=systems.of(pk),
            sample=frames[sample.pk] if sample else None,
            design=design,
            all_entities=bool(tagged) and design != BALANCED and pk not in partly_asked,
            finished=row["item__finished"] is not False,
            readers=tuple(sorted(readers[pk])),
            text_readers=tuple(sorted(reviews[pk])),
            readers_assumed=any(reviews[pk].values()),
            marks=tuple(mark for mark in marks[pk] if mark.annotator in reviews[pk]),
            scores=summary_scores(
                detectors,
                row["metadata"],
                scored=row["scored"],
                nehr=row["nehr"],
                entailment=row["entailment"],
                support=row["support"],
            ),
            scoring=Scoring(row["rules_version"], tuple(row["notices"])) if row["scored"] else None,
        )

    return tuple(map(item, summaries))


def _frames(samples: Iterable[Sample]) -> dict[int, int]:
    """For each draw, the number of the first like it: together they sample one population."""
    first: dict[object, int] = {}
    return {
        s.pk: first.setdefault((s.design, s.run_id, *asked_systems(s)), s.number)
        for s in sorted(samples, key=lambda sample: sample.number)
    }


def _entities(
    study: Study, summaries: Sequence[dict[str, Any]], name: Namer
) -> tuple[dict[int, list[JudgedEntity]], set[int]]:
    """Each summary's entities that people judge; and the summaries that have others too."""
    labels, verdicts, corrected = _judgements(study)
    items = {row["pk"]: (row["item__finished"], row["item__draw_chance"]) for row in summaries}
    rows = Entity.objects.filter(
        summary__item__study=study, summary__item__kind=Item.Kind.STUDY
    ).values_list("pk", "summary", "type", "match", "rule", "to_label", "added", "draw_chance")

    @cache
    def outcome(
        given: tuple[_StoredLabel, ...],
        verdict: Answer | None,
        finished: bool,
        added: bool,
        corrected: bool,
    ) -> Outcome:
        judgements = tuple(_judgement(name(row[0]), *row[1:]) for row in given)
        final = final_label([j.answer for j in judgements], verdict, finished=finished, added=added)
        return Outcome(judgements, verdict, final, added, corrected)

    entities, partly_asked = defaultdict(list), set()
    for pk, summary, kind, match, rule, to_label, added, chance in rows:
        given, verdict = tuple(sorted(labels.get(pk, ()))), verdicts.get(pk)
        if to_label or given or verdict:
            finished, item_chance = items[summary]
            said = outcome(given, verdict, finished, added, pk in corrected)
            weight = 1 / ((item_chance or 1) * (chance or 1))
            entity = JudgedEntity(
                pk, said, kind or UNTYPED, _MATCHES.get(match), rule or None, weight
            )
            entities[summary].append(entity)
        elif not added:
            partly_asked.add(summary)
    return entities, partly_asked


def _judgement(annotator: str, suggested: bool, *answers: str) -> Judgement:
    independent = _answer(*answers[3:]) if answers[3] else None
    return Judgement(annotator, _answer(*answers[:3]), independent, suggested)


def _judgements(study: Study) -> tuple[dict[int, list[_StoredLabel]], dict[int, Answer], set[int]]:
    """By entity: the labels that count, the verdict, and whether either corrects its boundary."""
    distinct: dict[_StoredLabel, _StoredLabel] = {}
    labels, verdicts, corrected = defaultdict(list), {}, set()
    for row in (
        Label.objects.filter(assignment__item__study=study, assignment__state=Assignment.State.DONE)
        .values_list(
            *("entity", "corrected_end", "assignment__annotator", "suggested"),
            *("status", "origin", "usage"),
            *("independent_status", "independent_origin", "independent_usage"),
        )
        .iterator(10_000)
    ):
        stored = row[2:]
        labels[row[0]].append(distinct.setdefault(stored, stored))
        if row[1]:
            corrected.add(row[0])
    for entity, end, status, origin, usage in Verdict.objects.filter(
        entity__summary__study=study
    ).values_list("entity", "corrected_end", "status", "origin", "usage"):
        verdicts[entity] = _answer(status, origin, usage)
        if end:
            corrected.add(entity)
    return labels, verdicts, corrected


def _readers(study: Study, name: Namer) -> dict[int, list[str]]:
    readers = defaultdict(list)
    done = Assignment.objects.filter(item__study=study, state=Assignment.State.DONE)
    for summary, annotator in done.values_list("item__summary", "annotator"):
        readers[summary].append(name(annotator))
    return readers


def _text_reviews(study: Study, name: Namer) -> dict[int, dict[str, bool]]:
    """By summary, its readers, and whether each is only assumed."""
    reviews: dict[int, dict[str, bool]] = defaultdict(dict)
    stored = TextReview.objects.filter(summary__study=study)
    for summary, annotator, assumed in stored.values_list("summary", "annotator", "assumed"):
        reviews[summary][name(annotator)] = assumed
    return reviews


def _marks(study: Study, name: Namer) -> dict[int, list[JudgedMark]]:
    marks = defaultdict(list)
    stored = Mark.objects.filter(summary__study=study).order_by("start", "pk")
    for summary, annotator, labels, start, end in stored.values_list(
        "summary", "annotator", "labels", "start", "end"
    ):
        marks[summary].append(
            JudgedMark(name(annotator), tuple(map(MarkLabel, labels)), start, end)
        )
    return marks
