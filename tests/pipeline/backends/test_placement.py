"""Taggers and the NLI model put their weights and inputs on the device that they are given."""

import pytest
import torch
from torch.nn.modules.module import register_module_forward_pre_hook

from pipeline.backends.entailment import EntailmentModel
from pipeline.backends.taggers import load_tagger
from tests.support.tiny_tagger import build_flair_tagger

SENTENCE = "Alice Holm left Oslo."


class Seen(Exception):
    pass


@pytest.fixture
def flair_file(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("flair.device", torch.device("cpu"))  # So that it is put back.
    return str(build_flair_tagger(tiny.ner, tmp_path / "model.pt"))


@pytest.fixture
def use_on(request, tiny):
    if request.param == "nli":
        return lambda device: EntailmentModel(tiny.nli, device).score(SENTENCE, "Omar left.")
    model = request.getfixturevalue("flair_file") if request.param == "flair" else tiny.ner
    return lambda device: load_tagger(model, device).tag([SENTENCE])


@pytest.mark.parametrize("use_on", ["transformers", "nli"], indirect=True)
def test_weights_and_inputs_meet_on_the_device(use_on):
    def stop_at_the_first_lookup(module, inputs):
        if isinstance(module, torch.nn.Embedding):
            raise Seen(module.weight.device.type, inputs[0].device.type)

    with register_module_forward_pre_hook(stop_at_the_first_lookup), pytest.raises(Seen) as seen:
        use_on(torch.device("meta"))

    assert seen.value.args == ("meta", "meta")


@pytest.mark.filterwarnings("ignore:.*meta parameter")
def test_flair_which_places_its_own_inputs_is_given_the_device(flair_file):
    import flair

    weights = load_tagger(flair_file, torch.device("meta"))._model.parameters()

    assert {weight.device.type for weight in weights} == {flair.device.type} == {"meta"}


@pytest.mark.parametrize("use_on", ["transformers", "flair", "nli"], indirect=True)
@pytest.mark.gpu
def test_a_gpu_gives_what_the_cpu_gives(use_on):
    expected = use_on(torch.device("cpu"))

    found = use_on(torch.device("cuda"))

    assert found == (pytest.approx(expected, abs=0.05) if type(expected) is float else expected)
