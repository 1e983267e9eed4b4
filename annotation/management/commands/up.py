import signal
from argparse import ArgumentParser
from contextlib import ExitStack
from typing import Any

from annotation import server
from annotation.actions.demo import load_demo
from annotation.actions.invitations import invite_first_admin
from annotation.management.base import NehrCommand
from annotation.runtime import links
from annotation.runtime.report_process import report_process
from annotation.workers.children import ChildWorkers
from annotation.workers.sweeper import Sweeper


class Command(NehrCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default=links.DEFAULT_HOST, help="default: %(default)s")
        parser.add_argument(
            "--port", type=int, default=links.DEFAULT_PORT, help="default: %(default)s"
        )
        parser.add_argument("--demo", action="store_true", help="add the demo study")
        parser.add_argument("--no-worker", action="store_true", help="start no worker")

    def handle(self, *_: Any, host: str, port: int, demo: bool, no_worker: bool, **__: Any) -> None:
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        with ExitStack() as running:
            listener = running.enter_context(server.listen(host, port))
            links.remember_address(server.address_of(listener))
            if demo:
                load_demo()
            web = server.create_server(listener)
            running.enter_context(report_process())
            running.enter_context(Sweeper())
            if not no_worker:
                running.enter_context(ChildWorkers())
            self._announce()
            web.run()  # Returns on Ctrl-C.

    def _announce(self) -> None:
        if secret := invite_first_admin():
            self.tell("Open this link to set up your admin account. It works once.")
            self.stdout.write(links.join_link(secret))
        else:
            self.tell("nehr is running at:")
            self.stdout.write(f"{links.site_address()}/")
        self.stdout.flush()
        self.tell("Ctrl-C stops it.")
