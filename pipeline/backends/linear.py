"""Dense layers, by the fastest float32 product that the device has."""

import torch
from torch import Tensor
from torch.nn import functional

# oneDNN picks a weight's layout for this many rows. Any number of rows may then use it.
TYPICAL_ROWS = 64


def uses_onednn(tensor: Tensor) -> bool:
    """On x86, torch multiplies with MKL, which runs at under half speed on AMD processors."""
    return (
        tensor.device.type == "cpu"
        and tensor.dtype == torch.float32
        and torch.backends.mkldnn.is_available()
        and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    )


class Linear:
    """`pack` copies the weight into oneDNN's own layout, which pays where rows are few."""

    def __init__(self, weight: Tensor, bias: Tensor, *, pack: bool) -> None:
        self._onednn = uses_onednn(weight)
        if pack and self._onednn:
            weight = torch.ops.mkldnn._reorder_linear_weight(weight, TYPICAL_ROWS)
        self._weight = weight
        self._bias = bias.clone()

    def __call__(self, rows: Tensor) -> Tensor:
        if self._onednn:
            return torch.ops.mkldnn._linear_pointwise(
                rows, self._weight, self._bias, "none", [], ""
            )
        return functional.linear(rows, self._weight, self._bias)


def speed_up(model: torch.nn.Module) -> None:
    """Sends a stock model's dense layers through oneDNN, where that is the faster."""
    for layer in model.modules():
        if type(layer) is torch.nn.Linear and layer.bias is not None and uses_onednn(layer.weight):
            dense = Linear(layer.weight.detach(), layer.bias.detach(), pack=False)
            layer.forward = dense  # type: ignore[assignment]
