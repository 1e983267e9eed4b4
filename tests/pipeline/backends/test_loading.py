import json
import warnings

import pytest
import torch
from huggingface_hub.errors import LocalEntryNotFoundError
from safetensors.torch import load_file, save_file

from pipeline.backends.generators import load_generator
from pipeline.backends.loading import loading
from pipeline.errors import ModelError
from tests.support.random_models import CPU, GREEDY, random_model, stock_tokens
from tests.support.tiny_generator import build_tiny_bart, build_tiny_tokenizer


def refusal(name):
    with pytest.raises(ModelError) as caught:
        load_generator(str(name), CPU)
    message = str(caught.value)
    assert message.startswith(f'Can\'t load the generator "{name}": ')
    assert "\n" not in message
    return message


def drop_weights(folder, part):
    file = folder / "model.safetensors"
    kept = {name: weight.clone() for name, weight in load_file(file).items() if part not in name}
    save_file(kept, file, metadata={"format": "pt"})


def test_a_folder_that_does_not_exist_is_named(tmp_path):
    assert "no such folder" in refusal(tmp_path / "missing")


def test_a_folder_without_a_model_says_what_to_give(tmp_path):
    assert "Give a folder that holds a whole saved model" in refusal(tmp_path)


@pytest.mark.parametrize("file", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_damaged_file_is_one_clear_error(tmp_path, file):
    (build_tiny_bart(tmp_path) / file).write_bytes(b"{cut sho")
    assert "Give a folder that holds a whole saved model" in refusal(tmp_path)


def test_missing_weights_are_refused_rather_than_made_up(tmp_path):
    drop_weights(build_tiny_bart(tmp_path), "decoder.layers.0.fc1")
    assert "no weights for model.decoder.layers.0.fc1" in refusal(tmp_path)


def test_a_pegasus_saved_without_its_fixed_position_table_loads(tmp_path):
    model, tokenizer = random_model("pegasus"), build_tiny_tokenizer()
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    drop_weights(tmp_path, "embed_positions")
    [found] = load_generator(str(tmp_path), CPU).generate("Omar", [GREEDY], seed=0).candidates
    expected = stock_tokens(model, beams=1, source=tokenizer.encode("Omar"))
    assert found.text == tokenizer.decode(expected, skip_special_tokens=True)


def test_a_models_own_code_is_never_run(tmp_path):
    config = {"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert "code of its own" in refusal(tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("cause", "way_out"),
    [
        (LocalEntryNotFoundError("offline"), "Check the name and the connection"),
        (torch.OutOfMemoryError("CUDA out of memory"), "another device or a smaller model"),
    ],
)
def test_the_way_out_follows_from_the_underlying_cause(cause, way_out):
    with pytest.raises(ModelError, match=way_out), loading("tagger", "lab/model"):
        raise ValueError("a library's own wording") from cause


def test_what_libraries_print_stays_off_standard_output(capsys, recwarn):
    with loading("tagger", "lab/model"):
        print("chatter")
        warnings.warn("advice", stacklevel=1)
    assert capsys.readouterr().out == ""
    assert not recwarn
