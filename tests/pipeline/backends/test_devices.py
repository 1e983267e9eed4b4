from types import SimpleNamespace

import pytest
import torch

from pipeline.backends.devices import choose_device, choose_dtype, describe_device
from pipeline.errors import ModelError


@pytest.fixture
def with_gpus(monkeypatch):
    def pretend(count, capability=(8, 0)):
        card = SimpleNamespace(name="Test Card", total_memory=16 * 2**30)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: count > 0)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
        monkeypatch.setattr(torch.cuda, "get_device_properties", lambda device: card)

    return pretend


@pytest.mark.parametrize(
    ("gpus", "requested", "expected"),
    [
        (0, "auto", "cpu"),
        (2, "auto", "cuda:0"),
        (2, "cpu", "cpu"),
        (2, "cuda", "cuda:0"),
        (2, "cuda:1", "cuda:1"),
    ],
)
def test_the_device_is_the_one_asked_for_or_else_cuda_first(with_gpus, gpus, requested, expected):
    with_gpus(gpus)
    assert choose_device(requested) == torch.device(expected)


@pytest.mark.parametrize(
    ("gpus", "requested", "message"),
    [
        (0, "cuda:0", "cuda:0: .* use cpu"),
        (2, "cuda:2", "this machine has cuda:0, cuda:1"),
        (2, "cuda:-1", "Use auto, cpu or cuda:N"),
        (2, "gpu", '"gpu" is not a device'),
    ],
)
def test_a_missing_device_is_an_error_and_never_the_cpu(with_gpus, gpus, requested, message):
    with_gpus(gpus)
    with pytest.raises(ModelError, match=message):
        choose_device(requested)


@pytest.mark.parametrize(
    ("capability", "usual", "wide"),
    [
        ((6, 1), torch.float32, torch.float32),
        ((7, 5), torch.float16, torch.float32),
        ((9, 0), torch.float16, torch.bfloat16),
    ],
)
def test_half_precision_is_used_where_the_card_has_it(with_gpus, capability, usual, wide):
    with_gpus(1, capability)
    assert choose_dtype(choose_device()) == usual
    assert choose_dtype(choose_device(), wide_range=True) == wide
    assert choose_dtype(choose_device("cpu")) == torch.float32


def test_a_gpu_is_described_by_its_card(with_gpus):
    with_gpus(2)
    assert describe_device(choose_device("cuda:1")) == "cuda:1 (Test Card, 16 GB)"
    assert describe_device(choose_device("cpu")) == "cpu"
