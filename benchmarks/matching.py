"""The matcher's speed and linearity, and with --xent its accuracy beside substring search."""

import argparse
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from pathlib import Path

from benchmarks.tables import print_table
from benchmarks.xent import (
    WITHOUT_LATE_RULES,
    Article,
    Outcome,
    print_detection,
    read_xent,
    without_late_rules,
)
from pipeline.entities import Entity, MatchKind
from pipeline.errors import NehrError
from pipeline.matching import Source
from pipeline.matching.evidence import find_evidence

NEWS = (
    "Ilse Varnholt, 39, told the Halden Port Authority on 3 March that the work had cost £4.2m. "
    "Swansea beat Bergen 3-1, and more than 12,000 French fans waited for two hours in the rain. "
)
SOURCES = {
    "news": NEWS,
    "one name": "Varnholt ",
    "capitals": "Halden Port Authority Of ",
    "digits": "1 2-3 4/5 ",
    "number words": "one hundred and ",
    "countries": "US UK French ",
    "one word": "a",
    "punctuation": ". - ' ",
}
# A mention for each family of rules. Most match nothing, so that every rule is tried.
MENTIONS = (
    "Greta Varnholt",
    "Mr Varnhold",
    "Swansea City",
    "University of Halden",
    "HPB",
    "the US Navy",
    "more than 400",
    "£5 million",
    "9 March",
    "2-1",
)
SHORT, LONG = 25_000, 200_000
MOST_SLOWDOWN = 2.0
"""Allowed growth in time per character from SHORT to LONG. Quadratic time would give 8."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--xent", type=Path, metavar="FILE", help="XEnt as JSON Lines")
    xent = parser.parse_args().xent
    long_cases = {"one paragraph repeated": (NEWS, *summary_of(MENTIONS * 10))}
    if xent:
        articles = read_xent(xent)
        print_accuracy(articles)
        print_article_speed(articles)
        mentions = [entity.text for article in articles for entity, _ in article.entities]
        joined = " ".join(article.source for article in articles)
        long_cases["XEnt's articles joined"] = (joined, *summary_of(mentions[:100]))
    print_long_source_speed(long_cases)
    if print_linearity() > MOST_SLOWDOWN:
        sys.exit("Matching is no longer linear in the length of the source.")


def print_accuracy(articles: Sequence[Article]) -> None:
    names = ("substring", "exact only", "matcher", f"matcher, {WITHOUT_LATE_RULES}")
    methods: dict[str, list[Outcome]] = {name: [] for name in names}
    fired: Counter[tuple[str, bool]] = Counter()
    for article in articles:
        source = Source(article.source)
        for entity, is_outside in article.entities:
            match = source.match(entity, article.summary)
            flags = (
                entity.text.lower() not in article.source.lower(),
                match.kind is not MatchKind.EXACT,
                match.kind is MatchKind.NONE,
                without_late_rules(match).kind is MatchKind.NONE,
            )
            for outcomes, flagged in zip(methods.values(), flags, strict=True):
                outcomes.append(Outcome(article.source, flagged, is_outside))
            if match.rule:
                fired[match.rule, is_outside] += 1
    print_detection(methods)
    rules = sorted({rule for rule, _ in fired})
    print_table(
        ["Rule", "People: supported", "People: outside the source"],
        [[rule, fired[rule, False], fired[rule, True]] for rule in rules],
    )


def print_article_speed(articles: Sequence[Article]) -> None:
    rows = []
    for name, work in (("Matching", match_all), ("Evidence", evidence_for_all)):
        times = sorted(
            milliseconds(work, article.source, article.summary, [e for e, _ in article.entities])
            for article in articles
        )
        figures = statistics.mean(times), times[len(times) * 99 // 100], times[-1]
        rows.append([name, *(f"{figure:.1f}" for figure in figures)])
    print_table(["ms a summary, indexing included", "Mean", "99th percentile", "Most"], rows)


def print_long_source_speed(cases: dict[str, tuple[str, str, list[Entity]]]) -> None:
    rows = []
    for name, (text, summary, entities) in cases.items():
        source = " ".join(islice(cycle(text.split()), 20_000))
        times = (milliseconds(w, source, summary, entities) for w in (match_all, evidence_for_all))
        rows.append([name, *(f"{each:.0f}" for each in times)])
    print_table(["100 entities, 20,000 words", "Matching, ms", "Evidence, ms"], rows)


def print_linearity() -> float:
    """Returns the worst growth in time per character."""
    summary, entities = summary_of(MENTIONS)
    rows, worst = [], 0.0
    for name, piece in SOURCES.items():
        short, long = (
            milliseconds(evidence_for_all, piece * (length // len(piece)), summary, entities)
            for length in (SHORT, LONG)
        )
        growth = (long / LONG) / (short / SHORT)
        worst = max(worst, growth)
        rows.append([name, f"{short:.0f}", f"{long:.0f}", f"{growth:.2f}"])
    header = ["Source", f"ms at {SHORT:,} characters", f"ms at {LONG:,}", "Growth per character"]
    print_table(header, rows)
    return worst


def summary_of(mentions: Sequence[str]) -> tuple[str, list[Entity]]:
    summary, entities = "", []
    for mention in mentions:
        summary += "The fans waited for "
        entities.append(Entity(mention, len(summary), len(summary) + len(mention)))
        summary += f"{mention}. "
    return summary, entities


def match_all(source: Source, summary: str, entities: Sequence[Entity]) -> None:
    for entity in entities:
        source.match(entity, summary)


def evidence_for_all(source: Source, summary: str, entities: Sequence[Entity]) -> None:
    for entity in entities:
        find_evidence(source, summary, entity)


def milliseconds(
    work: Callable[[Source, str, Sequence[Entity]], None],
    text: str,
    summary: str,
    entities: Sequence[Entity],
) -> float:
    """The best of two, in processor time. Each indexes the source anew; tables load only once."""
    times = []
    for padding in (" ", "  "):  # A summary that was just read would come from a cache.
        start = time.process_time()
        work(Source(text), summary + padding, entities)
        times.append(time.process_time() - start)
    return 1000 * min(times)


if __name__ == "__main__":
    try:
        main()
    except NehrError as error:
        sys.exit(str(error))
