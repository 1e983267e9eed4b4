"""Times a real `nehr up`: beside other tools, under many annotators, and at ten times the size.

Prints a Markdown table a part, and exits non-zero if a target is missed.
"""

import argparse
import shutil
import signal
from collections.abc import Iterator, Sequence

from benchmarks.load.comparison import measure, measure_in_turn
from benchmarks.load.crowd import ANNOTATORS, measure_crowd, new_database
from benchmarks.load.growth import measure_growth
from benchmarks.load.label_studio import running_label_studio
from benchmarks.load.nehr_site import running_nehr
from benchmarks.load.paid_study import ANNOTATORS_AN_ITEM, Outcome, Plan, simulate
from benchmarks.load.potato import running_potato
from benchmarks.load.workload import Row, make_rows
from benchmarks.quality_rules import CAREFUL_TARGET, RANDOM_TARGET
from benchmarks.tables import print_header, print_row

# Each cost: its name, its unit, that unit in those of the measure, and the ratio to reach.
_COMPARED = {
    "next_and_save": ("Fetch the next item and save its labels", "ms", 0.001, 5),
    "export": ("Export", "s", 1, 5),
    "import_texts": ("Import, without scoring", "s", 1, 1),
    "import_entities": ("The same, with eight entities a summary", "s", 1, 1),
    "start": ("First start, until it answers", "s", 1, 5),
    "megabytes": ("Memory of the web process, after all that", "MB", 1, 3),
    "megabytes_with_helpers": ("The same, with its report process", "MB", 1, 3),
}
_CROWD_SECONDS = 0.25
_GROWTH = 1.5
_OVER_POTATO = 3
_PARTS = ["comparison", "potato", "crowd", "paid", "growth"]


def main() -> None:
    options = _options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that its servers are stopped.
    rows = make_rows(options.items)
    met: list[bool] = []
    if "comparison" in options.only:
        met += _compare(rows, options.label_studio)
    if "potato" in options.only and options.potato:
        met += _beside_potato(rows, options.potato)
    if "crowd" in options.only:
        met += _crowd(rows, options.seconds, options.postgresql)
    if "paid" in options.only:
        met += _paid(Plan(options.people, pause=options.pause), options.postgresql)
    if "growth" in options.only:
        met += _growth(options.items)
    if not all(met):
        raise SystemExit(f"Missed {met.count(False)} of {len(met)} targets.")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load", description=__doc__)
    parser.add_argument("--label-studio", metavar="EXECUTABLE", help="installed apart")
    parser.add_argument("--potato", metavar="EXECUTABLE", help="installed apart")
    parser.add_argument("--postgresql", metavar="URL", help="a server on which to make a database")
    parser.add_argument("--items", type=int, default=5000)
    parser.add_argument("--seconds", type=int, default=24, help="that each annotator works")
    parser.add_argument("--people", type=int, default=Plan().people, help="in the paid study")
    parser.add_argument("--pause", type=float, default=Plan().pause, help="between their answers")
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS)
    options = parser.parse_args()
    for tool in filter(None, [options.label_studio, options.potato]):
        if not shutil.which(tool):
            parser.error(f"{tool} is not an executable")
    if options.only == ["potato"] and not options.potato:
        parser.error("name Potato's executable with --potato")
    return options


def _compare(rows: Sequence[Row], label_studio: str | None) -> Iterator[bool]:
    with running_nehr() as site:
        site.wait_for_worker()
        ours, theirs = measure(site, rows), None
    if label_studio:
        with running_label_studio(label_studio) as tool:
            theirs = measure(tool, rows)
    _head(f"{len(rows):,} items", "nehr", "Label Studio", "Ratio", "Target")
    for cost, (name, unit, scale, target) in _COMPARED.items():
        own = getattr(ours, cost)
        if theirs is None:
            print_row(name, _amount(own / scale, unit), "not run", "", f"≥ {target}×")
            continue
        other = getattr(theirs, cost)
        figures = (_amount(value / scale, unit) for value in (own, other))
        yield _judged(other / own >= target, name, *figures, f"{other / own:.1f}×", f"≥ {target}×")


def _beside_potato(rows: Sequence[Row], executable: str) -> Iterator[bool]:
    with running_nehr() as site, running_potato(executable, rows) as potato:
        site.wait_for_worker()
        ours, page, bare = measure_in_turn(site, potato, rows)

    def figures(theirs: float) -> tuple[str, ...]:
        return _milliseconds(ours), _milliseconds(theirs), f"{theirs / ours:.1f}×"

    _head(f"Next item and save, {len(rows):,} items", "nehr", "Potato", "Ratio", "Target")
    met = page / ours >= _OVER_POTATO
    yield _judged(met, "As Potato's page does it", *figures(page), f"≥ {_OVER_POTATO}×")
    print_row("With Potato's item as JSON, and no page", *figures(bare), "")


def _crowd(rows: Sequence[Row], seconds: int, postgresql: str | None) -> Iterator[bool]:
    results = {"SQLite": measure_crowd(rows, seconds)}
    if postgresql:
        with new_database(postgresql) as url:
            results["PostgreSQL"] = measure_crowd(rows, seconds, url)
    columns = ("Saves", "Errors", "Lost", "Jobs written", "Median", "95%", "Target")
    _head(f"{ANNOTATORS} annotators", *columns)
    for database, result in results.items():
        counts = (result.saves, len(result.errors), result.lost, result.jobs_written)
        yield _judged(
            not result.errors and not result.lost and result.p95_seconds <= _CROWD_SECONDS,
            database,
            *(f"{count:,}" for count in counts),
            *map(_milliseconds, (result.median_seconds, result.p95_seconds)),
            f"≤ {_milliseconds(_CROWD_SECONDS)}",
        )
    for error in {error for result in results.values() for error in result.errors[:3]}:
        print(error)


def _paid(plan: Plan, postgresql: str | None) -> Iterator[bool]:
    def on(database_url: str) -> Outcome:
        with running_nehr("--no-worker", database_url=database_url) as site:
            return simulate(plan, site.server.port, site.admin, site.run)

    results = {"SQLite": on("")}
    if postgresql:
        with new_database(postgresql) as url:
            results["PostgreSQL"] = on(url)
    exactly = f"Items with {ANNOTATORS_AN_ITEM} annotators"
    columns = ("Saves", "Errors", "Lost", "Replacements", exactly, "Median", "95%", "Target")
    _head(f"{plan.people} participants", *columns)
    for database, result in results.items():
        full, items = result.annotators.count(ANNOTATORS_AN_ITEM), len(result.annotators)
        counts = (result.saves, len(result.errors), result.lost, result.replacements)
        is_sound = not result.errors and not result.lost and full == items
        yield _judged(
            is_sound and result.p95_seconds <= _CROWD_SECONDS,
            database,
            *(f"{count:,}" for count in counts),
            f"{full:,} of {items:,}",
            *map(_milliseconds, (result.median_seconds, result.p95_seconds)),
            f"≤ {_milliseconds(_CROWD_SECONDS)}",
        )
    _head("Proposed for exclusion", "Random", "Careful", "Target")
    for database, result in results.items():
        (caught, careless), (wronged, careful) = result.proposed.values()
        yield _judged(
            100 * caught >= RANDOM_TARGET * careless and 100 * wronged <= CAREFUL_TARGET * careful,
            database,
            f"{caught} of {careless}",
            f"{wronged} of {careful}",
            f"≥ {RANDOM_TARGET}% and ≤ {CAREFUL_TARGET}%",
        )
    for error in {error for result in results.values() for error in result.errors[:3]}:
        print(error)


def _growth(items: int) -> Iterator[bool]:
    sizes = (items, 10 * items)
    small, large = measure_growth(sizes)
    _head("", *(f"{size:,} items" for size in sizes), "Ratio", "Target")
    figures = (_milliseconds(small), _milliseconds(large), f"{large / small:.2f}×")
    yield _judged(large / small <= _GROWTH, "The next item", *figures, f"≤ {_GROWTH}×")


def _milliseconds(seconds: float) -> str:
    return _amount(1000 * seconds, "ms")


def _amount(value: float, unit: str) -> str:
    return f"{value:.3g} {unit}" if value < 100 else f"{value:,.0f} {unit}"


def _head(*cells: str) -> None:
    print()
    print_header(*cells)


def _judged(met: bool, *cells: str) -> bool:
    print_row(*cells[:-1], f"{cells[-1]}: {'met' if met else 'MISSED'}")
    return met


if __name__ == "__main__":
    main()
