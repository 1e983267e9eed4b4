"""The distribution, installed away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SHIPPED = ["annotation", "pipeline", "templates", "static", "fixtures"]


def run(*command, **options):
    subprocess.run(command, check=True, capture_output=True, **options)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a git repository of its own, so that uncommitted work is tested too."""
    copy = tmp_path_factory.mktemp("repository")
    for folder in SHIPPED:
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    git = ["git", "-C", copy, "-c", "user.name=tests", "-c", "user.email=tests@example.org"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        run(*git, *step)
    return copy


@pytest.fixture(params=["wheel", "git URL"])
def installed(request, repository, tmp_path):
    """A new environment that borrows this one's libraries, but not its link to the checkout."""
    pip = [sys.executable, "-m", "pip"]
    wanted = f"git+{repository.as_uri()}"
    if request.param == "wheel":
        run(*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, repository)
        (wanted,) = tmp_path.glob("nehr_annotator-*.whl")
    environment = tmp_path / "environment"
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    (packages,) = environment.glob("lib/python*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-build-isolation", "--ignore-installed"]
    run(environment / "bin" / "python", "-m", "pip", "install", *options, wanted)
    assert not any((packages / name).exists() for name in ("templates", "static", "fixtures"))
    return environment


def test_installed_command_serves_the_demo_and_runs_jobs(installed, site, tiny):
    site.command = [os.fspath(installed / "bin" / "nehr")]
    site.env["NEHR_PRESETS"] = tiny.presets
    # A user's own folder of that name must not shadow ours in the worker.
    (site.home / "pipeline").mkdir()
    (site.home / "pipeline" / "__init__.py").write_text("raise SystemExit('the wrong pipeline')")

    site.up("--demo", "--no-worker")
    for path, expected in [("/sign-in/", b"tokens.css"), ("/static/css/tokens.css", b"--accent")]:
        with urllib.request.urlopen(site.url + path) as reply:
            assert expected in reply.read()
    site.nehr("run", "demo", "--preset", "tiny")
    report = json.loads(site.nehr("report", "demo", "--format", "json").stdout)
    assert report["run"] == 2
    assert report["agreement"]["origin"]["pairs"][0]["kappa"] > 0
