"""Writes what programs read of a study: its exports, its report's JSON and the OpenAPI schema.

`python -m tests.releases.outputs STUDY FOLDER` does so for the site in NEHR_HOME.
"""

import io
import os
import sys
from pathlib import Path

import django
from django.core.management import call_command

COMMANDS = {
    "export.jsonl": "export {study} --format jsonl",
    "export.csv": "export {study} --format csv",
    "export-final.csv": "export {study} --format csv --labels final",
    "export-pseudonyms.csv": "export {study} --format csv --pseudonyms",
    "faithbench.json": "export {study} --format faithbench",
    "faithbench-final.json": "export {study} --format faithbench --labels final",
    "report.json": "report {study} --format json",
    "openapi.json": "spectacular --format openapi-json",
}


def outputs(study):
    for name, command in COMMANDS.items():
        printed = io.StringIO(newline="")
        call_command(*command.format(study=study).split(), stdout=printed)
        yield name, printed.getvalue().encode()


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotation.settings"
    django.setup()
    for name, content in outputs(sys.argv[1]):
        Path(sys.argv[2], name).write_bytes(content)
