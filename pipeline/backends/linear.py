"""Dense layers, by the fastest product that the device has for a precision.

On x86, torch multiplies with MKL, which runs at under half speed on some AMD processors, and it has
no public product of int8. oneDNN's operators are private, so each is tried before it is trusted.
"""

import logging
from collections.abc import Callable
from functools import cache, partial

import torch
from torch import Tensor
from torch.nn import functional

from pipeline.precision import Precision

logger = logging.getLogger(__name__)

Product = Callable[[Tensor], Tensor]

# oneDNN picks a weight's layout for this many rows. Any number of rows may then use it.
_TYPICAL_ROWS = 64
# Without VNNI, two products of a weight and an input of up to 255 are added in 16 bits.
_LARGEST_WEIGHT_WITHOUT_VNNI = 64
_INPUT_ZERO = 128
_POINTWISE = ([1, 1], [0, 0], [1, 1], 1)  # A convolution's stride, padding, dilation and groups.
_AS_FLOAT32: tuple[object, ...] = (1.0, 0, torch.float32, "none", [], "")  # With no activation.


class Linear:
    """Takes and gives the type of `weight`, whatever `dtype` it multiplies in.

    `pack` copies a float32 weight into oneDNN's own layout, which pays where rows are few.
    `prefer_int8` is for a model that bears its rounding: it is half again as fast as bfloat16.
    """

    def __init__(
        self,
        weight: Tensor,
        bias: Tensor | None,
        precision: Precision = Precision.FLOAT32,
        *,
        pack: bool,
        prefer_int8: bool = False,
    ) -> None:
        self.dtype = dtype = product_dtype(weight, precision, prefer_int8=prefer_int8)
        bias = weight.new_zeros(len(weight)) if bias is None else bias.clone()
        if weight.device.type == "cpu" and _onednn_has(dtype):
            self._product = _onednn(weight, bias, dtype, pack=pack)
        else:
            self._product = partial(functional.linear, weight=weight.to(dtype), bias=bias.to(dtype))

    def __call__(self, rows: Tensor) -> Tensor:
        if self.dtype in (rows.dtype, torch.int8):
            return self._product(rows)
        return self._product(rows.to(self.dtype)).to(rows.dtype)


def product_dtype(
    weight: Tensor, precision: Precision, *, prefer_int8: bool = False
) -> torch.dtype:
    """On a GPU it is the weight's own, which was chosen when the model was loaded."""
    if precision is Precision.FLOAT32 or weight.device.type != "cpu":
        return weight.dtype
    if has_bfloat16() and not (prefer_int8 and _onednn_has(torch.int8)):
        return torch.bfloat16
    return torch.int8 if _onednn_has(torch.int8) else weight.dtype


def has_bfloat16() -> bool:
    """Whether the processor itself multiplies them. Emulated, they are slower than float32."""
    return getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()


def has_vnni() -> bool:
    """Whether the processor adds products of int8 in 32 bits, by AVX-512."""
    return getattr(torch.cpu, "_is_vnni_supported", bool)()


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def speed_up(model: torch.nn.Module, precision: Precision = Precision.FLOAT32) -> str:
    """Sends the dense layers of a stock model, or of a part of one, through `Linear`.

    Gives the name of the type that they then multiply in.
    """
    first = next(model.parameters())
    for layer in model.modules():
        if type(layer) is torch.nn.Linear and first.device.type == "cpu":
            bias = None if layer.bias is None else layer.bias.detach()
            dense = Linear(layer.weight.detach(), bias, precision, pack=False)
            layer.forward = dense  # type: ignore[assignment]
    return dtype_name(product_dtype(first, precision))


class _Int8:
    """Each output's weights have a scale of their own, and so has each row of input.

    A row's outliers then cost no other row any digits, and its result is the same in any batch.
    """

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self._bias = bias
        all_scales = _largest(weight)[:, 0] / (127 if has_vnni() else _LARGEST_WEIGHT_WITHOUT_VNNI)
        whole = torch.empty(weight.shape, dtype=torch.int8)
        for part, floats, scales in zip(
            whole.split(256), weight.split(256), all_scales.split(256), strict=True
        ):
            part.copy_((floats / scales[:, None]).round_())  # In parts, to stay in the cache.
        self._product = (_int8_product if has_vnni() else _int8_convolution)(whole, all_scales)

    def __call__(self, rows: Tensor) -> Tensor:
        flat = rows.reshape(-1, rows.shape[-1])
        steps = _largest(flat) / (_INPUT_ZERO - 1)
        # The cast rounds down, and is quicker by way of int16.
        whole = (flat / steps).add_(_INPUT_ZERO + 0.5).short().byte()
        sums = self._product(whole)
        return torch.addcmul(self._bias, sums, steps, out=sums).view(*rows.shape[:-1], -1)


def _int8_product(weight: Tensor, scales: Tensor) -> Product:
    packed = torch.ops.onednn.qlinear_prepack(weight, [_TYPICAL_ROWS, weight.shape[1]])
    zeros = torch.zeros(len(weight), dtype=torch.long)
    return lambda rows: torch.ops.onednn.qlinear_pointwise(
        rows, 1.0, _INPUT_ZERO, packed, scales, zeros, None, *_AS_FLOAT32
    )


def _int8_convolution(weight: Tensor, scales: Tensor) -> Product:
    """The same as a 1 x 1 convolution. Without VNNI, the product repacks at every call."""
    shape = [1, weight.shape[1], 1, _TYPICAL_ROWS]
    packed = torch.ops.onednn.qconv_prepack(
        weight[:, :, None, None], scales, 1.0, _INPUT_ZERO, *_POINTWISE, shape
    )
    zeros = torch.zeros(len(weight), dtype=torch.long)
    return lambda rows: (
        torch.ops.onednn.qconv_pointwise(
            *(rows[None, None].permute(0, 3, 1, 2), 1.0, _INPUT_ZERO),
            *(packed, scales, zeros, None, *_POINTWISE, *_AS_FLOAT32),
        )[0, :, 0].T
    )


def _largest(rows: Tensor) -> Tensor:
    largest = torch.maximum(rows.amax(1, keepdim=True), rows.amin(1, keepdim=True).neg_())
    return largest.clamp_(min=1e-20)


def _onednn(weight: Tensor, bias: Tensor, dtype: torch.dtype, *, pack: bool) -> Product:
    if dtype == torch.int8:
        return _Int8(weight, bias)
    if pack or weight.dtype != dtype:
        weight = torch.ops.mkldnn._reorder_linear_weight(weight.to(dtype), _TYPICAL_ROWS)
    bias = bias.to(dtype)
    return lambda rows: torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")


@cache
def _onednn_has(dtype: torch.dtype) -> bool:
    if torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        return False
    # Of one sign and as large as can be, so that a sum which saturates shows.
    weight, rows = torch.ones(32, 64), torch.arange(1.0, 4.0)[:, None].repeat(1, 64)
    try:
        product = _onednn(weight, torch.ones(32), dtype, pack=True)
        found = product(rows if dtype == torch.int8 else rows.to(dtype)).float()
        torch.testing.assert_close(found, rows @ weight.T + 1, rtol=0.01, atol=0)
    except (AttributeError, AssertionError, RuntimeError, TypeError):
        logger.warning(
            "torch %s has no quick product of %s here, so a slower one is used.",
            *(torch.__version__, dtype_name(dtype)),
        )
        return False
    return True
