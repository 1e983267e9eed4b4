from argparse import ArgumentParser
from typing import Any

from annotation.actions.members import link_name
from annotation.management.base import NehrCommand
from annotation.queries.access import find_study
from annotation.queries.members import linkable_names


class Command(NehrCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument(
            "--link",
            nargs=2,
            metavar=("NAME", "MEMBER"),
            help="give an imported name's work to a member; this can't be undone",
        )

    def handle(self, *_: Any, study: str, link: list[str] | None, **__: Any) -> None:
        if link:
            link_name(find_study(study), *link)
            self.tell(f"The work of {link[0]} is now {link[1]}'s.")
            return
        for name in linkable_names(find_study(study)):
            self.stdout.write(name.username)
