"""Judging the networks while they train."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import torch
from torch import nn
from torch.utils.tensorboard import SummaryWriter

from ..model.declaration import Kind
from ..model.losses import dense_losses
from ..model.networks import Networks
from ..model.trees.ink import ink_skeleton
from .crops import Crops
from .loop import Minibatch
from .pictures import draw_batch
from .samples import Sample
from .scores import Prediction, mean_scores

_BATCHES = 24
_log = logging.getLogger(__name__)


@torch.no_grad()
def validate_dense(model: nn.Module, crops: Crops, board: SummaryWriter, step: int) -> None:
    """The dense network decides no blocks by itself, so it is judged by its loss on fixed crops."""
    device, total = next(model.parameters()).device, 0.0
    for index in range(_BATCHES):
        batch = crops[index]
        moved = Minibatch(batch).to(device)
        output = model(moved["planes"], moved["place"])
        total += sum(loss.item() for loss in dense_losses(output, moved).values()) / _BATCHES
        if index == 0:
            board.add_image("dense/crops", draw_batch(batch, output), step, dataformats="HWC")
    board.add_scalar("dense/validation_loss", total, step)
    _log.info("Dense network, step %d: validation loss %.3f", step, total)


def predict(networks: Networks, files: Iterable[Path]) -> dict[Kind, list[Prediction]]:
    """The head's output for each sample, with its DOM and without."""
    found: dict[Kind, list[Prediction]] = {"dom": [], "ink": []}
    for sample in map(Sample.load, files):
        bare = replace(sample.view, dom=None)
        maps = networks.maps(bare)
        inputs = (
            [(sample.dom.skeleton, sample.view, networks.maps(sample.view), sample.dom.markup)]
            if sample.dom
            else []
        )
        inputs += [(skeleton, bare, maps, None)] if (skeleton := ink_skeleton(bare, maps)) else []
        for given in inputs:
            leaves = inputs[0][0].content[inputs[0][0].tree.is_leaf]
            found[given[0].kind].append(
                Prediction(sample.site, given[0], networks.outputs(*given), sample.truth, leaves)
            )
    return found


def validate_head(networks: Networks, files: Iterable[Path], board: SummaryWriter, step: int) -> float:
    """Returns the mean of all the scores."""
    means = {}
    for kind, predictions in predict(networks, files).items():
        if predictions:
            name = "dom" if kind == "dom" else "screenshot"
            scores = mean_scores(predictions, networks.declaration.thresholds[kind])
            means[f"{name}_bcubed"], means[f"{name}_block_f1"] = scores.tolist()
    if not means:
        return 0
    for name, value in means.items():
        board.add_scalar(f"validation/{name}", value, step)
    figures = ", ".join(f"{name} {value:.3f}" for name, value in means.items())
    _log.info("%s: %s", f"Node head, step {step}" if step else "Before training", figures)
    return sum(means.values()) / len(means)
