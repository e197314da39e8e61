"""Matrix products in int8 on a processor."""

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D


class Int8Linear(nn.Module):
    """Each row of the input gets a scale of its own and the sums are exact, so no row depends on its batch."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        weight, scales = _quantized(weight)
        self._scales, self._bias = scales.T, torch.zeros(len(weight)) if bias is None else bias
        # Without VNNI, PyTorch multiplies int8 in a plain loop. Floats hold the same whole numbers.
        self._vnni = torch.cpu._is_vnni_supported()
        self.weight = (weight.to(torch.int8) if self._vnni else weight).T

    def forward(self, inputs: Tensor) -> Tensor:
        rows, scales = _quantized(inputs.flatten(0, -2))
        sums = torch._int_mm(rows.to(torch.int8), self.weight).float() if self._vnni else rows @ self.weight
        return sums.mul_(scales).mul_(self._scales).add_(self._bias).unflatten(0, inputs.shape[:-1])


def quantize(module: nn.Module) -> None:
    """Replace the linear layers of `module`."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear | Conv1D):
            weight = child.weight.detach()
            bias = None if child.bias is None else child.bias.detach()
            setattr(module, name, Int8Linear(weight.T if isinstance(child, Conv1D) else weight, bias))
        else:
            quantize(child)


def _quantized(matrix: Tensor) -> tuple[Tensor, Tensor]:
    scales = matrix.abs().amax(-1, keepdim=True).clamp_(min=1e-8).div_(127)
    return (matrix / scales).round_(), scales
