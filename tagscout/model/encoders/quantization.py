"""Numeric precision: int8 for CPU inference and bfloat16 for training where supported, and otherwise float32."""

import copy
import warnings

import torch
from torch import Tensor, nn
from torch.nn import functional

from tagscout.model.encoders.bert import Transformer

X86_ENGINES = ("x86", "fbgemm")
# A multiple of the usual BLAS tile heights (4, 6, 8, 12, 16), so that no row is computed by a remainder kernel.
BLOCK_ROW_COUNT = 48


class Int8Linear(nn.Module):
    """Dynamic int8 quantization per call. Rows affect each other unless the input's minimum and maximum are fixed."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        weight = weight.detach()
        scales = weight.abs().amax(dim=1).clamp(min=1e-8).double() / 127
        with warnings.catch_warnings():
            # Deprecated, but no successor has a kernel as fast without compiling. This class is its only use.
            warnings.simplefilter("ignore", UserWarning)
            quantized = torch.quantize_per_channel(weight, scales, torch.zeros(len(weight)).long(), 0, torch.qint8)
        self.packed = torch.ops.quantized.linear_prepack(quantized, None if bias is None else bias.detach())
        self.kernel = torch.ops.quantized.linear_dynamic.default

    def forward(self, rows: Tensor) -> Tensor:
        # Inputs get 7 bits: with 8, sums overflow on processors without VNNI.
        return self.kernel(rows, self.packed, True)


class RowwiseInt8Linear(nn.Module):
    """Per-token min-max int8 quantization, so that rows are independent and an outlier affects only its own row."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.matmul, self.bias = Int8Linear(linear.weight, None), linear.bias.detach()
        self.weight_sums = self.matmul(torch.ones(1, linear.in_features))[0]

    def forward(self, rows: Tensor) -> Tensor:
        minimums = rows.amin(dim=1, keepdim=True)
        ranges = rows.amax(dim=1, keepdim=True).sub_(minimums).clamp_(min=1e-12)
        result = self.matmul.forward((rows - minimums).div_(ranges))
        return torch.addcmul(self.bias, result, ranges, out=result).addcmul_(minimums, self.weight_sums)


class BlockedFloatLinear(nn.Module):
    """A float32 linear layer for inference, whose result for a row does not depend on the number of rows.

    BLAS libraries choose a summation order by the shape of the matrices, so every call gets `BLOCK_ROW_COUNT` rows.
    """

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.weight, self.bias = weight.detach(), bias.detach()

    def forward(self, rows: Tensor) -> Tensor:
        blocks = functional.pad(rows, (0, 0, 0, -len(rows) % BLOCK_ROW_COUNT)).split(BLOCK_ROW_COUNT)
        return torch.cat([functional.linear(block, self.weight, self.bias) for block in blocks])[: len(rows)]


def has_int8_kernel() -> bool:
    """Return whether torch can run `Int8Linear` with an x86 kernel, whose quantization the int8 layers rely on."""
    if torch.backends.quantized.engine not in X86_ENGINES:
        return False
    try:
        # The engine's name does not prove that this build has a kernel for this CPU.
        Int8Linear(torch.ones(1, 1), None)(torch.ones(1, 1))
    except RuntimeError:
        return False
    return True


def copy_for_cpu_inference(transformer: Transformer) -> Transformer:
    """Return a copy with int8 linear layers, or float32 ones without an int8 kernel. It shares the embeddings."""
    use_int8 = has_int8_kernel()
    replacements: dict[int, object] = {id(transformer.embedding_matrix): transformer.embedding_matrix}
    for module in transformer.layers.modules():
        if isinstance(module, nn.Linear):
            replacements[id(module)] = (
                RowwiseInt8Linear(module) if use_int8 else BlockedFloatLinear(module.weight, module.bias)
            )
    return copy.deepcopy(transformer, replacements)


def create_autocast_context(device: torch.device) -> torch.autocast:
    """Return an autocast to bfloat16 where it is native. It is then faster than float32, but far slower if emulated."""
    is_native = torch.cuda.is_bf16_supported() if device.type == "cuda" else _has_cpu_bfloat16()
    return torch.autocast(device.type, torch.bfloat16, enabled=is_native)


def _has_cpu_bfloat16() -> bool:
    uses_avx512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
    return uses_avx512 and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
