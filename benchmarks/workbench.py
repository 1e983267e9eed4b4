"""Times the labelling page in Chromium, against a real `nehr up`: from a key to the next paint.

Prints a Markdown table, and exits non-zero if a target is missed.
"""

import argparse
import random
import re
import shutil
from collections import defaultdict
from dataclasses import dataclass
from statistics import median, quantiles

from playwright.sync_api import Page, sync_playwright

from benchmarks.load import seeding
from benchmarks.load.nehr_site import running_nehr
from benchmarks.load.servers import HOST
from benchmarks.tables import print_header, print_row

_TARGETS_MS = {"Key to repaint": 50, "Next item": 100}
_PAUSE_MS = 100  # Between keys: much faster than anyone judges.
_FILLER = "The council said that work on the harbour would go on through the winter months."
_SYLLABLES = ["bar", "den", "fol", "gim", "har", "kel", "lun", "mor", "nes", "pol", "ros", "tav"]

# The clock starts when the browser got the key, and stops in the first task after a paint.
# Where the key ends an item, that paint must be one that shows the next item.
_STOPWATCH = """() => {
  const summary = document.getElementById("summary");
  addEventListener("keydown", ({ timeStamp }) => {
    const before = summary.textContent;
    window.timing = new Promise((resolve) => {
      const frame = () => {
        if (!summary.checkVisibility()) return requestAnimationFrame(frame);
        const { port1, port2 } = new MessageChannel();
        const turned = summary.textContent !== before;
        port1.onmessage = () => resolve([performance.now() - timeStamp, turned]);
        port2.postMessage(null);
      };
      requestAnimationFrame(frame);
    });
  }, { capture: true });
}"""


@dataclass(frozen=True)
class Case:
    slug: str
    entities: int
    words: int
    items: int


@dataclass(frozen=True)
class Timing:
    milliseconds: float
    processor_milliseconds: float
    """The page's own thread, which other work on the machine affects far less."""


_CASES = [Case("news", 8, 700, items=15), Case("large", 100, 20_000, items=4)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.workbench", description=__doc__)
    parser.add_argument("--chromium", default="chromium", metavar="EXECUTABLE")
    if not (executable := shutil.which(parser.parse_args().chromium)):
        parser.error("Chromium was not found: install it, or give --chromium")
    print_header(
        "Summary and source",
        "What",
        "n",
        "Median",
        "95%",
        "Slowest",
        "Processor (median)",
        "Target",
    )
    met = []
    with running_nehr("--no-worker") as site, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        for case in _CASES:
            site.run(_add_study, case)
            site.run(seeding.add_annotators, case.slug, 1)
            url = f"http://{HOST}:{site.server.port}/"
            page = browser.new_page(viewport={"width": 1360, "height": 860})
            session = site.run(_sign_in, "a1")
            page.context.add_cookies([{"name": "sessionid", "value": session, "url": url}])
            page.goto(f"{url}studies/{case.slug}/label/")
            timings = _label(page, case)
            stored = len(site.run(seeding.stored_labels, case.slug))
            if stored != case.items * case.entities:
                raise SystemExit(f"{stored} labels were stored: one or two keys didn't give each.")
            met += [_report(case, what, timings[what]) for what in _TARGETS_MS]
            page.close()
    print("\nEvery label was stored, after one key (a suggested exact match) or two (any other).")
    if not all(met):
        raise SystemExit(f"Missed {met.count(False)} of {len(met)} targets.")


def _label(page: Page, case: Case) -> dict[str, list[Timing]]:
    page.wait_for_selector("#source .shown")
    page.evaluate(_STOPWATCH)
    inspector = page.context.new_cdp_session(page)
    inspector.send("Performance.enable", {"timeDomain": "threadTicks"})

    def processor_milliseconds() -> float:
        metrics = inspector.send("Performance.getMetrics")["metrics"]
        return 1000 * next(m["value"] for m in metrics if m["name"] == "TaskDuration")

    timings = defaultdict(list)
    for _ in range(case.items):
        for number in range(case.entities):
            keys = ["c"] if _is_in_source(number) else ["ArrowDown", "3", "x"]
            for key in keys:
                page.wait_for_timeout(_PAUSE_MS)
                before = processor_milliseconds()
                page.keyboard.press(key)
                milliseconds, turned = page.evaluate("timing")
                timing = Timing(milliseconds, processor_milliseconds() - before)
                timings["Next item" if turned else "Key to repaint"].append(timing)
    page.wait_for_selector("#save-status[data-state=saved]")
    return timings


def _report(case: Case, what: str, measured: list[Timing]) -> bool:
    timings = [timing.milliseconds for timing in measured]
    p95 = quantiles(timings, n=20, method="inclusive")[-1]
    met = p95 <= _TARGETS_MS[what]
    cells = [
        f"{case.entities} entities, {case.words:,} words",
        what,
        str(len(timings)),
        *(f"{figure:.0f} ms" for figure in (median(timings), p95, max(timings))),
        f"{median(timing.processor_milliseconds for timing in measured):.0f} ms",
        f"95% ≤ {_TARGETS_MS[what]} ms: {'met' if met else 'MISSED'}",
    ]
    print_row(*cells)
    return met


def _is_in_source(number: int) -> bool:
    return number % 4 != 1


def _add_study(case: Case) -> None:
    """With one item more than is labelled, so that each has a next."""
    from annotation.models import Document, Item, Study, Summary

    chance = random.Random(0)
    study = Study.objects.create(slug=case.slug, title=case.slug, suggests_exact=True)
    for key in range(case.items + 1):
        names = ["".join(chance.sample(_SYLLABLES, 4)).title() for _ in range(case.entities)]
        present = [name for number, name in enumerate(names) if _is_in_source(number)]
        lines = case.words // (len(_FILLER.split()) + 5)
        source = " ".join(
            f"{_FILLER} Some people came from {present[n % len(present)]}." for n in range(lines)
        )
        document = Document.objects.create(study=study, key=str(key), source=source)
        text = " ".join(f"Help came from {name}." for name in names)
        summary = Summary.objects.create(study=study, document=document, text=text, scored=True)
        for number, found in enumerate(re.finditer(r"(?<=from )\w+", text)):
            summary.entities.create(
                text=found[0],
                start=found.start(),
                end=found.end(),
                type="GPE",
                match="exact" if _is_in_source(number) else "none",
                to_label=True,
            )
        Item.objects.create(study=study, summary=summary, annotators_wanted=1)


def _sign_in(username: str) -> str:
    """Returns the session's key."""
    from django.test import Client

    from annotation.models import User

    client = Client()
    client.force_login(
        User.objects.get(username=username), "django.contrib.auth.backends.ModelBackend"
    )
    return client.cookies["sessionid"].value


if __name__ == "__main__":
    main()
