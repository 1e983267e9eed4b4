"""From a study's records to what the statistics take. The panel says what counts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.db.models import QuerySet

from annotation.agreement.detectors import Detector, study_detectors, summary_scores
from annotation.agreement.judged import (
    BALANCED,
    UNTYPED,
    EntityKind,
    JudgedEntity,
    JudgedItem,
    Outcome,
    ScoredSummary,
    StudyData,
    System,
    kind_of,
)
from annotation.agreement.scoring import Scoring
from annotation.models import Run, Selection, Study, Summary, TextReview
from annotation.queries.consistency import consistent_read
from annotation.queries.reporting.item_systems import ItemSystems, asked_systems
from annotation.queries.reporting.system_scores import reported_run
from annotation.queries.runs import noticed_jobs
from annotation.records.panel import Panel, in_figures, mark_counts
from annotation.records.types import EntitiesFrom, EntityRecord, SampleRecord, Scores
from annotation.storage.loading import Rename, Stored, stored_summaries, study_record
from annotation.wording import UNNAMED
from pipeline.entities import MatchKind
from pipeline.selection import Selector

# As in the paper: the baselines, then its method, then the oracles.
_SELECTORS: list[str] = [
    Selector.BEAM,
    Selector.BEST_PROBABILITY,
    Selector.ENTAILMENT,
    Selector.MIN_NEHR,
    Selector.MIN_NEHR_EXACT,
    Selector.SUPPORT,
    Selector.MAX_ROUGE,
    Selector.MIN_ROUGE,
]


def study_data(study: Study, run: int | None = None, rename: Rename | None = None) -> StudyData:
    """All that the report needs, as of one moment. `rename` can give annotators pseudonyms."""
    detectors = study_detectors(study.detectors)
    picks, imported = defaultdict(list), defaultdict(list)
    with consistent_read():
        reported = reported_run(study, run)
        judged = _JudgedItems(study_record(study).samples, detectors)
        for stored in stored_summaries(_reported_summaries(study, reported), rename):
            summary = stored.summary
            if in_figures(summary) and (summary.item or summary.readings):
                judged.add(stored)
            if in_figures(summary) and summary.run is None:
                imported[summary.system].append(_scored(stored))
            if reported and summary.generation and summary.run == reported.number:
                for selector in summary.generation.selected_by:
                    picks[selector].append(_scored(stored))
        return StudyData(
            items=judged.items(),
            systems=(
                *(_system(name, False, picks[name]) for name in _SELECTORS if name in picks),
                *(_system(name or UNNAMED, True, imported[name]) for name in sorted(imported)),
            ),
            run=reported.number if reported else None,
            detectors=detectors,
            simulated=frozenset(judged.simulated),
            short_sources=noticed_jobs(reported)["short"].count() if reported else 0,
        )


def _reported_summaries(study: Study, run: Run | None) -> QuerySet[Summary]:
    """All but the many candidates that nobody judged and this run's selectors didn't pick."""
    imported = study.summaries.filter(run=None).values("pk")
    others = (
        study.items.all(),
        TextReview.objects.filter(summary__study=study),
        Selection.objects.filter(summary__run__in=[run] if run else []),
    )
    wanted = imported.union(*(rows.values("summary") for rows in others), all=True)
    return Summary.objects.filter(pk__in=wanted)


class _JudgedItems:
    """The study's own items, and the summaries that came with marks."""

    def __init__(self, samples: Sequence[SampleRecord], detectors: Sequence[Detector]) -> None:
        self.simulated: set[str] = set()
        self._detectors = detectors
        self._samples: dict[int | None, SampleRecord] = {s.number: s for s in samples}
        # For each draw, the number of the first like it: together they sample one population.
        first: dict[object, int] = {}
        self._frames = {
            s.number: first.setdefault((s.design, s.run, *asked_systems(s)), s.number)
            for s in samples
        }
        self._systems = ItemSystems(samples)
        self._outcomes: dict[object, Outcome] = {}
        self._items: list[JudgedItem] = []

    def items(self) -> tuple[JudgedItem, ...]:
        return tuple(replace(item, systems=self._systems.of(item.id)) for item in self._items)

    def add(self, stored: Stored) -> None:
        summary, item, scores = stored.summary, stored.summary.item, stored.summary.scores
        panel, sample = Panel(item), self._samples.get(item.sample if item else None)
        design = sample.design if sample else ""
        names = (item and item.systems) or [summary.system]
        self._systems.add(stored.pk, names, summary.run, sample)
        people = (*panel.annotators.values(), *(review.annotator for review in summary.readings))
        self.simulated.update(person.name for person in people if person.simulated)
        tagged = bool(item and (scores or summary.entities_from is EntitiesFrom.FILE))
        entities = tuple(self._entities(stored, panel))
        all_asked = sum(not e.outcome.added for e in entities) == len(summary.own_entities)
        self._items.append(
            JudgedItem(
                id=stored.pk,
                document=stored.document_id,
                entities=entities,
                sample=self._frames[sample.number] if sample else None,
                design=design,
                all_entities=tagged and all_asked and design != BALANCED,
                finished=item is None or item.finished,
                readers=tuple(sorted(panel.annotators)),
                text_readers=tuple(sorted(review.annotator.name for review in summary.readings)),
                readers_assumed=any(review.assumed for review in summary.readings),
                marks=tuple(mark for mark in summary.marks if mark_counts(summary, mark)),
                scores=summary_scores(
                    self._detectors,
                    summary.metadata,
                    scored=scores is not None,
                    nehr=scores.nehr if scores else None,
                    entailment=scores.entailment if scores else None,
                    support=scores.support if scores else None,
                ),
                scoring=_scoring(scores) if scores else None,
            )
        )

    def _entities(self, stored: Stored, panel: Panel) -> Iterator[JudgedEntity]:
        item = stored.summary.item
        for pk, entity in zip(stored.entity_ids, stored.summary.entities, strict=True):
            if item and panel.judges(entity):
                weight = 1 / ((item.draw_chance or 1) * (entity.draw_chance or 1))
                match = entity.match
                kind, rule = (match.kind, match.rule) if match else (None, None)
                outcome = self._outcome(entity, panel)
                yield JudgedEntity(pk, outcome, entity.type or UNTYPED, kind, rule, weight)

    def _outcome(self, entity: EntityRecord, panel: Panel) -> Outcome:
        labels, verdict = panel.labels(entity), entity.verdict
        # Labels that are alike are loaded as one object, and its id is the quickest to compare.
        key = frozenset(map(id, labels)), verdict, entity.added, panel.finished
        if key not in self._outcomes:
            self._outcomes[key] = Outcome(
                tuple(sorted(labels, key=lambda label: label.annotator.name)),
                verdict.answer if verdict else None,
                panel.final_label(entity),
                entity.added,
                any(said.corrected for said in (*labels, verdict) if said),
            )
        return self._outcomes[key]


def _scored(stored: Stored) -> ScoredSummary | None:
    if not (scores := stored.summary.scores):
        return None
    entities = stored.summary.own_entities
    found = Counter(kind_of(entity.type) for entity in entities)
    absent = [kind_of(e.type) for e in entities if e.match and e.match.kind is MatchKind.NONE]
    rouge = tuple(f1 for f1 in (scores.rouge1, scores.rouge2, scores.rouge_l) if f1 is not None)
    return ScoredSummary(
        document=stored.document_id,
        entities=len(entities),
        nehr=scores.nehr,
        nehr_exact=scores.nehr_exact,
        rouge=rouge if len(rouge) == 3 else None,
        support=scores.support,
        kinds={kind: (found[kind], absent.count(kind)) for kind in EntityKind},
        scoring=_scoring(scores),
    )


def _scoring(scores: Scores) -> Scoring:
    return Scoring(scores.rules_version, scores.notices)


def _system(name: str, imported: bool, summaries: list[ScoredSummary | None]) -> System:
    scored = tuple(filter(None, summaries))
    return System(name, imported, scored, len(summaries) - len(scored))
