"""A real `nehr up` in a new folder, through its REST API."""

import json
import multiprocessing
import os
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from benchmarks.load import seeding
from benchmarks.load.servers import Client, Server, free_port, serving, wait_until
from benchmarks.load.workload import ANSWER, Depth, Row

Result = TypeVar("Result")


def study_path(study: str) -> str:
    return f"/api/v1/studies/{study}"


class Annotator:
    def __init__(self, client: Client, study: str) -> None:
        self._client, self._assignments = client, f"{study_path(study)}/assignments"

    def take_next(self) -> dict[str, Any]:
        return self._client.call("POST", f"{self._assignments}/next/", {})["assignment"]

    def fetch_evidence(self, assignment: int) -> None:
        self._client.send("GET", f"{self._assignments}/{assignment}/evidence/")

    def save(self, assignment: int, entities: Sequence[int], *, done: bool) -> None:
        labels = [{"entity": entity, "version": 0, "content": ANSWER} for entity in entities]
        work = {"labels": labels, **({"state": "done"} if done else {})}
        state = self._client.call("PATCH", f"{self._assignments}/{assignment}/", work)["state"]
        if state != ("done" if done else "held"):
            raise RuntimeError(f"Assignment {assignment} is {state} after its save.")

    def finish(self, assignment: dict[str, Any]) -> int:
        entities = [entity["id"] for entity in assignment["entities"]]
        self.save(assignment["id"], entities, done=True)
        return len(entities)


class Nehr:
    def __init__(self, server: Server, inside: ProcessPoolExecutor) -> None:
        self.server, self._inside = server, inside
        self.admin = Client(server.port, f"Bearer {self.run(seeding.add_site_admin)}")
        self._annotators: dict[str, Annotator] = {}

    def run(self, function: Callable[..., Result], *arguments: object) -> Result:
        """Calls it in a process that has this site's database."""
        return self._inside.submit(function, *arguments).result()

    def annotators(self, study: str, count: int, *, keep_alive: bool = False) -> list[Annotator]:
        return [
            Annotator(Client(self.server.port, f"Bearer {token}", keep_alive=keep_alive), study)
            for token in self.run(seeding.add_annotators, study, count)
        ]

    def wait_for_worker(self) -> None:
        """It imports torch as it starts, which would slow whatever was being timed."""
        wait_until(lambda: self.run(seeding.has_worker), "the worker")

    def new_study(self, name: str) -> str:
        return self.admin.call("POST", "/api/v1/studies/", {"slug": name})["slug"]

    def encode(self, rows: Sequence[Row], depth: Depth) -> bytes:
        return "".join(json.dumps(_line(row, depth)) + "\n" for row in rows).encode()

    def upload(self, study: str, file: bytes) -> int:
        boundary = uuid.uuid4().hex
        part = 'Content-Disposition: form-data; name="file"; filename="rows.jsonl"'
        form = f"--{boundary}\r\n{part}\r\n\r\n".encode() + file + f"\r\n--{boundary}--".encode()
        kind = f"multipart/form-data; boundary={boundary}"
        reply = self.admin.send("POST", f"{study_path(study)}/imports/", form, kind)
        return json.loads(reply)["added"]["summaries"]

    def put_up(self, study: str) -> None:
        self.admin.call("POST", f"{study_path(study)}/samples/", {"annotators": 1})
        (annotator,) = self.annotators(study, 1)
        annotator.fetch_evidence(annotator.take_next()["id"])  # So that its memory counts.
        self._annotators[study] = annotator

    def label_next(self, study: str) -> int:
        annotator = self._annotators[study]
        return annotator.finish(annotator.take_next())

    def export(self, study: str) -> bytes:
        return self.admin.send("GET", f"{study_path(study)}/export/?format=jsonl")

    def report(self, study: str) -> None:
        self.admin.send("GET", f"{study_path(study)}/report/?format=markdown")

    def count_labels(self, export: bytes) -> int:
        lines = map(json.loads, export.splitlines())
        return sum(len(entity["labels"]) for line in lines for entity in line["entities"])


@contextmanager
def running_nehr(*options: str, database_url: str = "") -> Iterator[Nehr]:
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="nehr-benchmark-") as home:
        variables = {k: v for k, v in os.environ.items() if not k.startswith("NEHR_")}
        variables |= {"NEHR_HOME": home, "NEHR_DATABASE_URL": database_url}
        command = [sys.executable, "-P", "-m", "annotation", "up", "--port", str(port), *options]
        spawn = multiprocessing.get_context("spawn")
        with (
            serving(command, variables, Path(home), port, "/healthz") as server,
            ProcessPoolExecutor(1, spawn, seeding.enter_site, (variables,)) as inside,
        ):
            yield Nehr(server, inside)


def _line(row: Row, depth: Depth) -> dict[str, Any]:
    line: dict[str, Any] = {"id": row.id, "source": row.source, "summary": row.summary}
    if depth is not Depth.TEXTS:
        labels = {"labels": [{"annotator": "imported", **ANSWER}]} if depth is Depth.LABELS else {}
        line["entities"] = [_entity(row, start, end) | labels for start, end in row.spans]
    return line


def _entity(row: Row, start: int, end: int) -> dict[str, Any]:
    """With its match, as a run would have left it."""
    entity = {"start": start, "end": end, "type": "GPE", "match": "none"}
    if (found := row.source.find(row.summary[start:end])) >= 0:
        entity |= {"match": "exact", "source_start": found, "source_end": found + end - start}
    return entity
