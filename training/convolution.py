"""Convolutions as matrix products, for training on Arm CPUs, where torch's own backward pass is very slow."""

from functools import partial
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

Pair = tuple[int, ...]


def use_matrix_products(model: nn.Module) -> None:
    """Let the convolutions of `model` take the quick way. Its weights and results stay the same."""
    for layer in model.modules():
        if type(layer) is nn.Conv2d and layer.dilation == (1, 1) and _keeps_size(layer):
            layer.forward = partial(_convolve, layer)  # pyright: ignore[reportAttributeAccessIssue]


def _keeps_size(layer: nn.Conv2d) -> bool:
    odd = all(size % 2 for size in layer.kernel_size)
    return odd and layer.padding == tuple(size // 2 for size in layer.kernel_size)


def _convolve(layer: nn.Conv2d, x: Tensor) -> Tensor:
    dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else x.dtype
    if layer.groups == 1:
        y = _Dense.apply(x.to(dtype).permute(0, 2, 3, 1), layer.weight.to(dtype), layer.stride)
    elif layer.groups == layer.in_channels == layer.out_channels:
        y = _Depthwise.apply(x.float().permute(0, 2, 3, 1), layer.weight, layer.stride)
    else:
        return nn.Conv2d.forward(layer, x)
    y = cast(Tensor, y).to(dtype)
    return (y if layer.bias is None else y + layer.bias.to(dtype)).permute(0, 3, 1, 2)


def _patches(x: Tensor, kernel: Pair, stride: Pair) -> Tensor:
    """[B, H, W, C] as a view [B, h, w, *kernel, C] of what each output reads."""
    if max(kernel) > 1:
        x = F.pad(x, (0, 0, *[kernel[1] // 2] * 2, *[kernel[0] // 2] * 2))
    return x.unfold(1, kernel[0], stride[0]).unfold(2, kernel[1], stride[1]).permute(0, 1, 2, 4, 5, 3)


def _spread(gradient: Tensor, shape: Pair, stride: Pair) -> Tensor:
    """The gradient of a strided convolution's output, as that of one with stride 1."""
    if max(stride) == 1:
        return gradient
    full = gradient.new_zeros(*shape[:3], gradient.shape[3])
    full[:, :: stride[0], :: stride[1]] = gradient
    return full


class _Dense(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, stride: Pair) -> Tensor:
        columns = _patches(x, weight.shape[2:], stride).flatten(3).contiguous()
        ctx.save_for_backward(columns, weight)
        ctx.shape, ctx.stride = x.shape, stride
        return F.linear(columns, weight.permute(0, 2, 3, 1).flatten(1))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, Tensor, None]:
        (columns, weight), gradient = ctx.saved_tensors, gradients[0].contiguous()
        kernel, of_x = weight.shape[2:], None
        of_weight = gradient.flatten(0, 2).T @ columns.flatten(0, 2)
        if ctx.needs_input_grad[0]:
            around = _patches(_spread(gradient, ctx.shape, ctx.stride), kernel, (1, 1)).flatten(3)
            of_x = F.linear(around, weight.flip(2, 3).permute(1, 2, 3, 0).flatten(1))
        return of_x, of_weight.view(len(weight), *kernel, -1).permute(0, 3, 1, 2), None


class _Depthwise(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, stride: Pair) -> Tensor:
        ctx.save_for_backward(x, weight)
        ctx.stride = stride
        return _depthwise(x, weight, stride)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        (x, weight), gradient = ctx.saved_tensors, gradients[0].contiguous()
        patches, (height, width) = _patches(x, weight.shape[2:], ctx.stride), weight.shape[2:]
        taps = [
            (patches[:, :, :, i, j] * gradient).flatten(0, 2).sum(0)
            for i in range(height)
            for j in range(width)
        ]
        of_x = _depthwise(_spread(gradient, x.shape, ctx.stride), weight.flip(2, 3), (1, 1))
        return of_x, torch.stack(taps, 1).view(weight.shape), None


def _depthwise(x: Tensor, weight: Tensor, stride: Pair) -> Tensor:
    padding = [size // 2 for size in weight.shape[2:]]
    with torch.autocast("cpu", enabled=False):
        y = F.conv2d(x.permute(0, 3, 1, 2), weight, None, stride, padding, groups=len(weight))
    return y.permute(0, 2, 3, 1)
