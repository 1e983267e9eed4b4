"""Label Studio as it comes, on SQLite, through its REST API."""

import json
import os
import secrets
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.load.servers import HOST, Client, Server, free_port, serving
from benchmarks.load.workload import ANSWER, Depth, Row

# It then tells nobody of this run.
_OFFLINE = {
    "LABEL_STUDIO_COLLECT_ANALYTICS": "false",
    "LABEL_STUDIO_LATEST_VERSION_CHECK": "false",
    "LABEL_STUDIO_SENTRY_DSN": "",
    "LABEL_STUDIO_FRONTEND_SENTRY_DSN": "",
    "LABEL_STUDIO_FEATURE_FLAGS_OFFLINE": "true",
}
# One region an entity holds both axes, which is the least that it could store.
_LABEL = " ".join(ANSWER.values())
_CONFIGURATION = f"""<View>
  <Labels name="answer" toName="summary"><Label value="GPE"/><Label value="{_LABEL}"/></Labels>
  <Text name="summary" value="$summary"/><Text name="source" value="$source"/>
</View>"""


class LabelStudio:
    def __init__(self, server: Server, token: str) -> None:
        self.server = server
        self._client = Client(server.port, f"Token {token}")

    def new_study(self, name: str) -> str:
        project = {"title": name, "label_config": _CONFIGURATION}
        return str(self._client.call("POST", "/api/projects/", project)["id"])

    def encode(self, rows: Sequence[Row], depth: Depth) -> bytes:
        return json.dumps([_task(row, depth) for row in rows]).encode()

    def upload(self, study: str, file: bytes) -> int:
        reply = self._client.send("POST", f"/api/projects/{study}/import", file, "application/json")
        return json.loads(reply)["task_count"]

    def put_up(self, study: str) -> None:
        """Its tasks are open for annotation as soon as they are imported."""

    def label_next(self, study: str) -> int:
        task = self._client.call("GET", f"/api/projects/{study}/next/")
        regions = [
            region | {"value": region["value"] | {"labels": [_LABEL]}}
            for region in task["predictions"][0]["result"]
        ]
        saved = self._client.call(
            "POST", f"/api/tasks/{task['id']}/annotations/", {"result": regions}
        )
        return len(saved["result"])

    def export(self, study: str) -> bytes:
        return self._client.send("GET", f"/api/projects/{study}/export?exportType=JSON")

    def report(self, study: str) -> None:
        """Its open-source edition computes no agreement."""

    def count_labels(self, export: bytes) -> int:
        return sum(len(a["result"]) for task in json.loads(export) for a in task["annotations"])


@contextmanager
def running_label_studio(executable: str) -> Iterator[LabelStudio]:
    port, token = free_port(), secrets.token_hex(20)
    with tempfile.TemporaryDirectory(prefix="label-studio-") as folder:
        command = [
            *(executable, "start", "--no-browser", "--data-dir", folder),
            *("--internal-host", HOST, "--port", str(port)),
            *("--username", "benchmark@example.org", "--password", secrets.token_hex()),
            *("--user-token", token, "--enable-legacy-api-token"),
        ]
        # Nothing else is inherited: it reads plain names, such as DEBUG and HOST.
        variables = {"PATH": os.environ["PATH"], "HOME": folder, **_OFFLINE}
        with serving(command, variables, Path(folder), port, "/health") as server:
            yield LabelStudio(server, token)


def _task(row: Row, depth: Depth) -> dict[str, Any]:
    task: dict[str, Any] = {"data": {"key": row.id, "source": row.source, "summary": row.summary}}
    if depth is Depth.ENTITIES:
        task["predictions"] = [{"result": _regions(row, "GPE"), "model_version": "tagger"}]
    elif depth is Depth.LABELS:
        task["annotations"] = [{"result": _regions(row, _LABEL)}]
    return task


def _regions(row: Row, label: str) -> list[dict[str, Any]]:
    return [
        {
            "from_name": "answer",
            "to_name": "summary",
            "type": "labels",
            "value": {
                "start": start,
                "end": end,
                "text": row.summary[start:end],
                "labels": [label],
            },
        }
        for start, end in row.spans
    ]
