"""Losses of the two networks. Whatever a page's labels leave unknown has no weight."""

import torch
from torch import Tensor
from torch.nn import functional as F

from .maps import MAPS
from .outputs import ANCHORS, CLASSES, OUTPUTS
from .targets import UNKNOWN


def dense_losses(output: Tensor, targets: dict[str, Tensor]) -> dict[str, Tensor]:
    """`output` is [B, MAPS, h, w]; `targets` is a batch of `dense_targets`, with the content of each cell."""
    maps = {name: output[:, at].float() for name, at in MAPS.items()}
    return {
        "joined": 4 * _binary(maps["joined"], targets["joined"], targets["joined_weight"]),
        "content": 2 * _binary(maps["content"], targets["content"], targets["content_weight"]),
        "frame": 2 * _binary(maps["frame"], targets["frame"], targets["frame_weight"]),
        "sides": _mean((maps["sides"] - targets["sides"]).abs().mean(1), targets["weight"]),
        **_class_losses(maps, targets, 0.4),
    }


def head_losses(output: Tensor, targets: dict[str, Tensor]) -> dict[str, Tensor]:
    """`output` is [members, N, OUTPUTS]; `targets` are `node_targets`. Each member is judged by itself."""
    named = OUTPUTS.split(output.float().flatten(0, 1))
    targets = {name: torch.cat([values] * len(output)) for name, values in targets.items()}
    scales = {"cut": 2.0, "split": 2.0, "keep": 0.2}
    losses = {n: scale * _binary(named[n], targets[n], targets[f"{n}_weight"]) for n, scale in scales.items()}
    # A box that is too tight loses the nodes at its edge, so too little padding costs more than too much.
    short = targets["padding"] - named["padding"]
    losses["padding"] = _mean(torch.maximum(0.6 * short, -0.4 * short), targets["padding_weight"])
    losses["anchors"] = 0.25 * _anchor_loss(named, targets)
    return losses | _class_losses(named, targets, 0.5)


def _anchor_loss(output: dict[str, Tensor], targets: dict[str, Tensor]) -> Tensor:
    """The true side's negative log-likelihood, under a mixture of one lopsided Laplace peak an anchor."""
    weight = targets["anchor_weight"]
    rows = weight.any(1) if weight.is_cpu else slice(None)  # choosing rows would make a GPU wait
    odds, offset, distance = (
        values[rows].unflatten(1, (4, ANCHORS))
        for values in (output["anchor_odds"], output["anchor_offset"], targets["anchor_distance"])
    )
    past = (2 * targets["padding"][rows, :, None]).sinh() - (2 * distance).sinh()  # unsquashed, over 8 px
    short = past.asinh() / 2 - offset
    density = -torch.maximum(0.65 * short, -0.35 * short) / 0.08 - past.square().log1p() / 2
    return _mean(-(odds.log_softmax(2) + density).logsumexp(2), weight[rows])


def _class_losses(logits: dict[str, Tensor], targets: dict[str, Tensor], scale: float) -> dict[str, Tensor]:
    losses = {}
    for name, classes in zip(CLASSES, targets["classes"].long().unbind(1), strict=True):
        loss = F.cross_entropy(logits[name], classes, ignore_index=UNKNOWN, reduction="none")
        losses[name] = scale * _mean(loss, targets["weight"] * (classes != UNKNOWN))
    return losses


def _mean(values: Tensor, weight: Tensor) -> Tensor:
    weight = weight.expand_as(values)
    return (values * weight).sum() / weight.sum().clamp(min=1)


def _binary(logits: Tensor, target: Tensor, weight: Tensor) -> Tensor:
    return _mean(F.binary_cross_entropy_with_logits(logits, target, reduction="none"), weight)
