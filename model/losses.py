"""Losses of the two networks. Whatever a page's labels leave unknown has no weight."""

import torch
from torch import Tensor
from torch.nn import functional as F

from . import maps
from .features import nodes as features
from .targets import UNKNOWN


def dense_losses(output: Tensor, targets: dict[str, Tensor]) -> dict[str, Tensor]:
    """`output` is [B, MAPS, h, w]; `targets` is a batch of `dense_targets`, with the content of each cell."""
    output, weight = output.float(), targets["weight"]
    losses = {
        "joined": 4 * _binary(output[:, maps.JOINED], targets["joined"], targets["joined_weight"]),
        "content": 2 * _binary(output[:, maps.CONTENT], targets["content"], targets["content_weight"]),
        "sides": _mean((output[:, maps.SIDES] - targets["sides"]).abs().mean(1), weight),
    }
    return losses | _class_losses(output, (maps.ROLE, maps.IMPORTANCE, maps.REGION), targets, 0.4)


def head_losses(output: Tensor, targets: dict[str, Tensor]) -> dict[str, Tensor]:
    """`output` is [members, N, OUTPUTS]; `targets` are `node_targets`. Each member is judged by itself."""
    members = len(output)
    output = output.float().flatten(0, 1)
    targets = {name: torch.cat([values] * members) for name, values in targets.items()}
    flags = {
        "cut": (features.CUT, 2.0),
        "split": (features.SPLIT, 2.0),
        "keep": (features.KEEP, 0.2),
        "style": (features.STYLE, 0.2),
    }
    losses = {
        name: scale * _binary(output[:, column], targets[name], targets[f"{name}_weight"])
        for name, (column, scale) in flags.items()
    }
    # A box that is too tight loses the nodes at its edge, so too little padding costs more than too much.
    short = targets["padding"] - output[:, features.PADDING]
    losses["padding"] = _mean(torch.maximum(0.6 * short, -0.4 * short), targets["padding_weight"])
    return losses | _class_losses(output, (features.ROLE, features.IMPORTANCE, features.REGION), targets, 0.5)


def _class_losses(
    output: Tensor, parts: tuple[slice, ...], targets: dict[str, Tensor], scale: float
) -> dict[str, Tensor]:
    losses = {}
    for name, part, classes in zip(
        ("role", "importance", "region"), parts, targets["classes"].unbind(1), strict=True
    ):
        loss = F.cross_entropy(output[:, part], classes, ignore_index=UNKNOWN, reduction="none")
        losses[name] = scale * _mean(loss, targets["weight"] * (classes != UNKNOWN))
    return losses


def _mean(values: Tensor, weight: Tensor) -> Tensor:
    weight = weight.expand_as(values)
    return (values * weight).sum() / weight.sum().clamp(min=1)


def _binary(logits: Tensor, target: Tensor, weight: Tensor) -> Tensor:
    return _mean(F.binary_cross_entropy_with_logits(logits, target, reduction="none"), weight)
