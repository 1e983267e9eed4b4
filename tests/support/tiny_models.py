"""Fixtures for the tiny models: built once a session, and offered as the preset `tiny`."""

import json
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Folders of a generator, a tagger and an NLI model, and a presets file that names them."""
    from tests.support.tiny_generator import build_tiny_bart
    from tests.support.tiny_tagger import build_tiny_nli, build_tiny_tagger

    folder = tmp_path_factory.getbasetemp() / "tiny"
    models = {
        "generator": str(folder / "generator"),
        "ner": str(folder / "tagger"),
        "nli": str(folder / "nli"),
    }
    presets = folder / "presets.toml"
    if not presets.exists():
        build_tiny_bart(models["generator"])
        build_tiny_tagger(models["ner"])
        build_tiny_nli(models["nli"])
        lines = [f"{key} = {json.dumps(path)}" for key, path in models.items()]
        lines.append(f"support_nli = {json.dumps(models['nli'])}")
        lines += ["ner_by_language = {}", "support_nli_by_language = {}"]
        presets.write_text("\n".join(["[tiny]", *lines]))
    return SimpleNamespace(**models, presets=str(presets))


@pytest.fixture
def tiny_preset(tiny, monkeypatch):
    from pipeline.presets import get_preset

    monkeypatch.setenv("NEHR_PRESETS", tiny.presets)
    return get_preset("tiny")
