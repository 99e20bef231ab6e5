"""Judging the networks while they train."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.utils.tensorboard import SummaryWriter

from ..data.errors import PagecutError
from ..evaluation.scores import Scorer
from ..inference.predictor import Predictor
from ..model.losses import dense_losses
from ..model.runtime import Networks
from .bundle import validation_page
from .crops import Crops
from .pictures import draw_batch

_BATCHES = 8
_log = logging.getLogger(__name__)


@torch.no_grad()
def validate_dense(model: nn.Module, crops: Crops, board: SummaryWriter, step: int) -> None:
    """The dense network decides no blocks by itself, so it is judged by its loss on fixed crops."""
    device, total = next(model.parameters()).device, 0.0
    for index in range(_BATCHES):
        batch = crops[index]
        moved = {name: values.to(device) for name, values in batch.items()}
        output = model(moved["planes"], moved["place"])
        total += sum(loss.item() for loss in dense_losses(output, moved).values()) / _BATCHES
        if index == 0:
            board.add_image("dense/crops", draw_batch(batch, output), step, dataformats="HWC")
    board.add_scalar("dense/validation_loss", total, step)
    _log.info("Dense network, step %d: validation loss %.3f", step, total)


def validate_head(networks: Networks, pages: list[Path], board: SummaryWriter, step: int) -> float:
    """Segment and score every page, with its DOM and without. Returns the mean of all the scores."""
    predictor = Predictor(networks)
    scores: dict[str, list[float]] = {}
    for folder in pages:
        try:
            page, truth = validation_page(folder)
            scorer = Scorer(page, truth)
        except PagecutError as error:
            _log.warning("Skipped %s", error)
            continue
        inputs = {"screenshot": replace(page, nodes=None)} | ({"dom": page} if page.nodes else {})
        for kind, given in inputs.items():
            found = scorer.score(predictor.segment(given))
            scores.setdefault(f"{kind}_bcubed", []).append(found.get("bcubed", found["pixels"]))
            scores.setdefault(f"{kind}_block_f1", []).append(found["block_f1"])
    means = {name: float(np.mean(values)) for name, values in scores.items()}
    for name, value in means.items():
        board.add_scalar(f"validation/{name}", value, step)
    figures = ", ".join(f"{name} {value:.3f}" for name, value in means.items())
    _log.info("%s: %s", f"Node head, step {step}" if step else "Before training", figures)
    return sum(means.values()) / max(len(means), 1)
