"""The convolutional network: from a view of the page to dense maps."""

from typing import Self

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..data.channels import PLANES
from .maps import MAPS

_PLACES = 6
_LEAST_VARIANCE = 0.3  # of the median in a layer


def _conv(inputs: int, outputs: int, kernel: int | tuple[int, int] = 1) -> nn.Sequential:
    padding = kernel // 2 if isinstance(kernel, int) else (kernel[0] // 2, kernel[1] // 2)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, padding=padding, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class Context(nn.Module):
    """Mixes each cell with its whole row and a long stretch of its column, as layout follows both."""

    def __init__(self, width: int, reach: int) -> None:
        super().__init__()
        self.reach = reach
        self.local = _conv(width, width, 3)
        self.row = nn.Conv2d(width, width, (3, 1), padding=(1, 0))
        self.column = nn.Conv2d(width, width, 1)
        self.mix = _conv(width, width)

    def forward(self, x: Tensor) -> Tensor:
        local = self.local(x)
        # Padded apart, as CUDA's gradients of a padded pooling are wrong for channels-last input.
        column = F.avg_pool2d(F.pad(local, (0, 0, self.reach, self.reach)), (2 * self.reach + 1, 1), 1)
        return x + self.mix(local + self.row(local.mean(3, keepdim=True)) + self.column(column))


class DenseNet(nn.Module):
    """A timm backbone under a small feature pyramid."""

    has_fixed_statistics = False

    def __init__(self, backbone: str, width: int, pretrained: bool = False) -> None:
        super().__init__()
        self.backbone = _backbone(backbone, pretrained)
        with torch.no_grad():
            channels = [level.shape[1] for level in self.backbone.eval()(torch.zeros(1, PLANES, 64, 64))]
        self.backbone.train()
        widths = [width // 3, 2 * width // 3, width, width]  # at strides 4, 8, 16 and 32
        self.lateral = nn.ModuleList(_conv(c + _PLACES, w) for c, w in zip(channels, widths, strict=True))
        self.narrow = nn.ModuleList(nn.Conv2d(widths[i + 1], widths[i], 1) for i in range(3))
        self.refine = nn.ModuleList(
            [
                _conv(widths[0], widths[0], 3),
                Context(widths[1], 4),
                nn.Sequential(Context(width, 4), Context(width, 4)),
                nn.Sequential(Context(width, 3), Context(width, 3)),
            ]
        )
        self.fine = nn.Conv2d(widths[0], MAPS.count, 1)
        self.coarse = nn.Conv2d(widths[1], MAPS.count, 1)

    def freeze(self, levels: int) -> None:
        """Stop training the backbone's first levels. They cost the most, and need it least."""
        for level in self.backbone.feature_info.get_dicts()[:levels]:  # pyright: ignore[reportAttributeAccessIssue, reportCallIssue]
            last = [*self.backbone.get_submodule(level["module"]).parameters()][-1]
            for parameter in self.backbone.parameters():
                parameter.requires_grad_(False)
                if parameter is last:
                    break

    def fix_statistics(self) -> Self:
        """From now on, normalise by the running statistics in training too.

        A channel that seldom fires has almost no variance. A batch's own statistics tame it when it does, but
        the running ones would magnify it a hundredfold, so they get a floor.
        """
        self.has_fixed_statistics = True
        for layer in self.modules():
            if (
                isinstance(layer, nn.BatchNorm2d)
                and layer.weight.requires_grad
                and layer.running_var is not None
            ):
                layer.running_var.clamp_(min=_LEAST_VARIANCE * float(layer.running_var.median()))
        return self

    def train(self, mode: bool = True) -> Self:
        for layer in super().train(mode).modules():
            if isinstance(layer, nn.BatchNorm2d) and (
                self.has_fixed_statistics or not layer.weight.requires_grad
            ):
                layer.eval()
        return self

    def forward(self, planes: Tensor, place: Tensor) -> Tensor:
        """`planes` [B, h, w, PLANES] uint8 and `place` [B, 3], from `maps.window`, to [B, MAPS, h/4, w/4]."""
        x = planes.permute(0, 3, 1, 2).float() / 255
        levels = self.backbone(torch.cat([(x[:, :3] - 0.45) / 0.225, x[:, 3:] * 2], 1))
        outputs: list[Tensor] = []
        for i in (3, 2, 1, 0):
            y = self.lateral[i](torch.cat([levels[i], _position(levels[i], place, 4 << i)], 1))
            if outputs:
                y = y + F.interpolate(self.narrow[i](outputs[-1]), scale_factor=2.0)
            outputs.append(self.refine[i](y))
        return self.fine(outputs[3]) + F.interpolate(self.coarse(outputs[2]), scale_factor=2.0)


def _backbone(name: str, pretrained: bool) -> nn.Module:
    """Features at strides 4 to 32, with a stem whose weights for the planes after RGB start small."""
    model = timm.create_model(name, pretrained=pretrained, features_only=True, out_indices=(1, 2, 3, 4))
    stem = next(module for module in model.modules() if isinstance(module, nn.Conv2d))
    extra = torch.randn(stem.out_channels, PLANES - 3, *stem.kernel_size) * stem.weight.std() * 0.2
    stem.weight = nn.Parameter(torch.cat([stem.weight, extra], 1).detach())
    stem.in_channels = PLANES
    blocks = getattr(model, "blocks", None)
    if name.startswith("mobilenet") and isinstance(blocks, nn.Sequential):
        blocks[-1] = nn.Identity()  # a wide 1 x 1 layer that only serves the classifier
    return model


def _position(level: Tensor, place: Tensor, stride: int) -> Tensor:
    """[B, _PLACES, h, w] where each cell lies across the page, and how near to its top and bottom."""
    top, height, width = place[:, :, None, None].unbind(1)
    y = top + (torch.arange(level.shape[2], device=level.device)[:, None] + 0.5) * stride
    x = (torch.arange(level.shape[3], device=level.device) + 0.5) * stride / width
    below = (height - y).clamp(min=0)
    blank = torch.zeros_like(level[:, 0])
    planes = [
        x,
        (2 * x - 1).abs(),
        (-y / 40).exp(),
        (-y / 250).exp(),
        (-below / 40).exp(),
        (-below / 250).exp(),
    ]
    return torch.stack([blank + plane for plane in planes], 1).to(level.dtype)
