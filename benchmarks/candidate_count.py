"""How many candidates are enough? `min-nehr` among fewer of the 77 of `benchmarks.paper_tables`.

A set of k is the beam, the greedy candidate and k − 2 of the samples, averaged over random sets.
The cost is timed afresh: generating, tagging and matching such a set.
"""

import argparse
import json
import random
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from annotation.agreement.bootstrap import Bootstrap
from annotation.agreement.estimates import Estimate
from annotation.run_settings import RunSettings
from benchmarks.paper_tables import STUDY, nehr
from pipeline.method import Method
from pipeline.models import Models
from pipeline.presets import Preset
from pipeline.selection import Selector, Standing, select

Line = dict[str, Any]

COUNTS = (1, 4, 12, 25, 77)
SETS_A_DOCUMENT = 200
_ALWAYS = 2  # The preset's first two decodings: beam and greedy.
_MEASURES = {
    "NEHR": lambda line: line["nehr"],
    "%HallSum": lambda line: 100.0 * bool(line["nehr"]),
    "ROUGE-1": lambda line: line["scores"]["rouge1"],
    "ROUGE-2": lambda line: line["scores"]["rouge2"],
    "ROUGE-L": lambda line: line["scores"]["rougeL"],
}


def draw_positions(count: int, chance: random.Random) -> list[int]:
    samples = chance.sample(range(_ALWAYS, max(COUNTS)), max(count - _ALWAYS, 0))
    return [*range(_ALWAYS), *sorted(samples)][:count]


def pick(candidates: list[Line]) -> Line:
    standings = [Standing(c["log_probability"], c["nehr"], c["nehr_exact"]) for c in candidates]
    return candidates[select(standings)[Selector.MIN_NEHR]]


def quality(documents: list[list[Line]], count: int) -> dict[str, Estimate]:
    chance = random.Random(0)
    picks = [
        [pick([lines[i] for i in draw_positions(count, chance)]) for _ in range(SETS_A_DOCUMENT)]
        for lines in documents
    ]
    estimates = {}
    for name, measure in _MEASURES.items():
        values = ([v for v in map(measure, picked) if v is not None] for picked in picks)
        means = [fmean(defined) for defined in values if defined]
        estimates[name] = Bootstrap().mean(range(len(means)), means, "No summary has it.")
    return estimates


def seconds_a_document(preset: Preset, sources: list[str]) -> dict[int, float]:
    models, chance = Models("auto"), random.Random(0)
    Method(replace(preset, decodings=preset.decodings[:4]), models).summarize(sources[0], seed=1)
    seconds = dict.fromkeys(COUNTS, 0.0)
    for source in sources:
        for count in COUNTS:
            decodings = tuple(preset.decodings[i] for i in draw_positions(count, chance))
            start = time.perf_counter()
            Method(replace(preset, decodings=decodings), models).summarize(source)
            seconds[count] += (time.perf_counter() - start) / len(sources)
    return seconds


def plot(results: dict[int, dict[str, Estimate]], costs: dict[int, float], path: Path) -> None:
    from matplotlib import rcParams
    from matplotlib.figure import Figure

    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "nehr"})
    figure = Figure(figsize=(9, 2.8), layout="constrained")
    titles = ["NEHR", "ROUGE-1", "Cost, as a share of 77 candidates"]
    for title, axes in zip(titles, figure.subplots(1, 3), strict=True):
        if title in _MEASURES:
            estimates = [results[count][title] for count in COUNTS]
            low, high = zip(*(estimate.interval for estimate in estimates), strict=True)
            axes.fill_between(COUNTS, low, high, color="#2b4acb", alpha=0.15, linewidth=0)
            values = [estimate.value for estimate in estimates]
        else:
            values = [costs[count] for count in COUNTS]
        axes.plot(COUNTS, values, "o-", color="#2b4acb")
        axes.set(title=title, xlabel="Candidates (1 is the beam alone)", xscale="log")
        axes.set_xticks(COUNTS, map(str, COUNTS))
        axes.minorticks_off()
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})


def _cell(estimate: Estimate) -> str:
    if estimate.value is None or estimate.interval is None:
        return "undefined"
    low, high = estimate.interval
    return f"{estimate.value:.2f} ({low:.2f}–{high:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of benchmarks.paper_tables")
    parser.add_argument("--timed-articles", type=int, default=3, metavar="N")
    parser.add_argument("--plot", type=Path, default=Path("candidates.svg"))
    options = parser.parse_args()
    export = nehr(options.folder, "export", STUDY, "--format", "jsonl")
    lines = [json.loads(line) for line in export.splitlines()]
    run = lines[0]["study"]["runs"][-1]
    by_document = defaultdict(list)
    for line in lines:
        if line.get("run") == run["number"]:
            by_document[line["id"]].append(line)
    documents = [sorted(group, key=lambda c: c["position"]) for group in by_document.values()]

    results = {count: quality(documents, count) for count in COUNTS}
    sources = [candidates[0]["source"] for candidates in documents[: options.timed_articles]]
    preset = RunSettings.from_configuration(run["configuration"]).preset
    seconds = seconds_a_document(preset, sources)
    costs = {count: spent / seconds[max(COUNTS)] for count, spent in seconds.items()}
    print(f"{len(documents)} documents; the cost is from {len(sources)}.\n")
    print(f"| Candidates | {' | '.join(_MEASURES)} | Cost |\n{'|---' * (len(_MEASURES) + 2)}|")
    for count in COUNTS:
        cells = " | ".join(map(_cell, results[count].values()))
        print(f"| {count} | {cells} | {costs[count]:.2f} ({seconds[count]:.1f} s) |")
    plot(results, costs, options.plot)


if __name__ == "__main__":
    main()
