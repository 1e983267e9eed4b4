"""Takes the manual's pictures from the demo study. Run it with `make screenshots`."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_urlsafe

from playwright.sync_api import Page, sync_playwright

from benchmarks.synthetic import temporary_site

IMAGES = Path(__file__).with_name("images")
SHOWN_SUMMARY = "Norway has opened"


@contextmanager
def demo_site() -> Iterator[str]:
    """Yields the link that sets up its admin."""
    command = [sys.executable, "-m", "annotation", "up", "--demo", "--no-worker", "--port", "0"]
    with temporary_site(), subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def sign_up(page: Page, link: str) -> None:
    page.goto(link)
    page.get_by_label("Username").fill("you")
    password = token_urlsafe()
    for field in page.locator("[type=password]").all():
        field.fill(password)
    page.get_by_role("button", name="Create my account").click()


def save(page: Page, name: str) -> None:
    page.wait_for_load_state("networkidle")
    page.wait_for_timeout(600)  # The source scrolls to the evidence.
    page.screenshot(path=IMAGES / f"{name}.png", style="#toast { display: none }")


def label_part_of_a_summary(page: Page) -> None:
    """Each annotator's order is shuffled, so it skips to the summary that the manual shows."""
    while SHOWN_SUMMARY not in (shown := page.locator("#summary").inner_text()):
        if shown:
            page.keyboard.press("s")
        page.wait_for_function(
            "(old) => document.querySelector('#summary').innerText !== old", arg=shown
        )
    page.keyboard.type("3c1c1c2c1c")


def main() -> None:
    with demo_site() as link, sync_playwright() as playwright:
        chromium = shutil.which("chromium") or shutil.which("chromium-headless-shell")
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1280, "height": 720}, bypass_csp=True)
        sign_up(page, link)
        study = f"{page.url}studies/demo/"
        page.goto(f"{study}label/")
        label_part_of_a_summary(page)
        save(page, "labelling")
        pages = {"adjudication": "adjudicate/", "report": "report/", "judges": "report/judges/"}
        for name, path in pages.items():
            page.goto(study + path)
            save(page, name)


if __name__ == "__main__":
    main()
