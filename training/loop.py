"""The training loop, for either network."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass
from typing import Self

import cv2
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim.swa_utils import get_ema_multi_avg_fn
from torch.utils.data import DataLoader, Dataset
from torch.utils.tensorboard import SummaryWriter

from ..data.errors import PagecutError
from ..data.parallel import Progress
from ..model.columns import Named
from ..model.declaration import Declaration
from .checkpoints import facts_of, load_checkpoint, save_checkpoint
from .config import Config, Schedule
from .convolution import use_matrix_products
from .hardware import Hardware

_LOG_EVERY = 50  # steps; reading a loss waits for the device
_WARM_UP = 100  # steps, at most


@dataclass(frozen=True)
class Stage:
    name: str
    model: nn.Module
    declaration: Declaration
    batches: Dataset[Named]
    losses: Callable[[Callable[..., Tensor], dict[str, Tensor]], dict[str, Tensor]]
    schedule: Schedule
    validate: Callable[[nn.Module, SummaryWriter, int], None]


class Minibatch:
    """Leaves a loader process as arrays, by a pipe. Tensors need shared memory, which containers lack."""

    def __init__(self, arrays: Named) -> None:
        self.arrays: dict[str, Tensor] | Named = arrays

    def pin_memory(self) -> Self:
        self.arrays = {name: torch.as_tensor(values).pin_memory() for name, values in self.arrays.items()}
        return self

    def to(self, device: torch.device) -> dict[str, Tensor]:
        moved = {name: torch.as_tensor(v).to(device, non_blocking=True) for name, v in self.arrays.items()}
        return {
            name: values.float() if values.is_floating_point() else values for name, values in moved.items()
        }


def fit(stage: Stage, config: Config, hardware: Hardware, progress: Progress) -> nn.Module:
    """Train from the stage's checkpoint, if it has one, to its last step. Returns the averaged weights."""
    schedule, model = stage.schedule, stage.model.to(hardware.device).train()
    if hardware.is_cuda:
        model = model.to(memory_format=torch.channels_last)  # pyright: ignore[reportCallIssue]
    average, optimizer = deepcopy(model).eval(), optimizer_of(model, schedule)
    if hardware.is_arm:
        use_matrix_products(model)
    modules, path = {"model": model, "average": average}, config.output / f"{stage.name}.safetensors"
    if done := int(facts_of(path).get("step", 0)):
        load_checkpoint(path, stage.declaration, modules, optimizer)

    hardware.wait_for_all()
    run: Callable[..., Tensor] = DistributedDataParallel(model) if hardware.processes > 1 else model
    if config.compile:
        run = torch.compile(run, dynamic=True)
    steps, halves = range(done + 1, schedule.steps + 1), hardware.has_bfloat16
    averages, weights = (
        [value for value in (*module.parameters(), *module.buffers()) if value.is_floating_point()]
        for module in (average, model)
    )
    batches = progress(
        loader_of(stage.batches, steps, config.workers, hardware), f"Training ({stage.name})", len(steps)
    )
    with SummaryWriter(config.output / "tensorboard") as board:
        for step, batch in zip(steps, batches, strict=True):
            torch.manual_seed(config.seed + step)
            for group in optimizer.param_groups:
                group["lr"] = schedule.learning_rate * _rate(step, schedule.steps)
            with torch.autocast("cuda" if hardware.is_cuda else "cpu", torch.bfloat16, enabled=halves):
                losses = stage.losses(run, batch.to(hardware.device))
            optimizer.zero_grad()
            torch.stack(list(losses.values())).sum().backward()
            norm = nn.utils.clip_grad_norm_(model.parameters(), 2.0)
            optimizer.step()
            # The memory is short at first, so that a brief run is not mostly its starting point.
            get_ema_multi_avg_fn(min(schedule.average, 1 - 9 / (8 + step)))(averages, weights, None)
            logs, validates, saves = (
                step % every == 0 or step == schedule.steps
                for every in (_LOG_EVERY, schedule.validate_every, schedule.save_every)
            )
            if saves and not norm.isfinite():
                raise PagecutError(f"training ({stage.name}) diverged by step {step}; lower learning_rate")
            if hardware.leads:
                for name, loss in losses.items() if logs else ():
                    board.add_scalar(f"{stage.name}/{name}", loss.item(), step)
                if validates:
                    stage.validate(average, board, step)
                if saves:
                    save_checkpoint(path, stage.declaration, modules, optimizer, step=step)
            if validates or saves:
                hardware.wait_for_all()
    return average


def optimizer_of(model: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    groups = [
        {"params": [p for p in model.parameters() if p.ndim > 1], "weight_decay": schedule.weight_decay},
        {"params": [p for p in model.parameters() if p.ndim <= 1], "weight_decay": 0},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)


def loader_of(
    batches: Dataset[Named], steps: range, workers: int | None, hardware: Hardware
) -> Iterable[Minibatch]:
    return DataLoader(
        batches,
        batch_size=None,
        sampler=[step * hardware.processes + hardware.rank for step in steps],
        collate_fn=Minibatch,  # pyright: ignore[reportArgumentType]
        num_workers=hardware.loader_workers() if workers is None else workers,
        pin_memory=hardware.is_cuda,
        worker_init_fn=_one_thread,
    )


def _one_thread(_: int) -> None:
    cv2.setNumThreads(0)


def _rate(step: int, steps: int) -> float:
    """A short rise, a plateau, and a fall to nothing over the last half."""
    return min(step / min(0.02 * steps + 1, _WARM_UP), 1, 2 * (steps + 1 - step) / steps)
