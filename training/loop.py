"""The training loop, for either network."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim.swa_utils import get_ema_multi_avg_fn
from torch.utils.data import DataLoader, Dataset
from torch.utils.tensorboard import SummaryWriter

from ..data.errors import PagecutError
from ..data.parallel import Progress
from ..model.declaration import Declaration
from .checkpoints import facts_of, load_checkpoint, save_checkpoint
from .config import Config, Schedule
from .hardware import Hardware

Batch = dict[str, Tensor]


@dataclass(frozen=True)
class Stage:
    name: str
    model: nn.Module
    declaration: Declaration
    batches: Dataset[Batch]
    losses: Callable[[Callable[..., Tensor], Batch], dict[str, Tensor]]
    schedule: Schedule
    validate: Callable[[nn.Module, SummaryWriter, int], None]


def fit(stage: Stage, config: Config, hardware: Hardware, progress: Progress) -> nn.Module:
    """Train from the stage's checkpoint, if it has one, to its last step. Returns the averaged weights."""
    schedule, model = stage.schedule, stage.model.to(hardware.device).train()
    if hardware.is_cuda:
        model = model.to(memory_format=torch.channels_last)  # pyright: ignore[reportCallIssue]
    average = deepcopy(model).eval()
    groups = [
        {"params": [p for p in model.parameters() if p.ndim > 1], "weight_decay": schedule.weight_decay},
        {"params": [p for p in model.parameters() if p.ndim <= 1], "weight_decay": 0},
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    modules, path = {"model": model, "average": average}, config.output / f"{stage.name}.safetensors"
    if done := int(facts_of(path).get("step", 0)):
        load_checkpoint(path, stage.declaration, modules, optimizer)

    run: Callable[..., Tensor] = DistributedDataParallel(model) if hardware.processes > 1 else model
    if config.compile:
        run = torch.compile(run, dynamic=True)
    steps = range(done + 1, schedule.steps + 1)
    loader = DataLoader(
        stage.batches,
        batch_size=None,
        sampler=[step * hardware.processes + hardware.rank for step in steps],
        num_workers=hardware.loader_workers() if config.workers is None else config.workers,
        pin_memory=hardware.is_cuda,
    )
    with SummaryWriter(config.output / "tensorboard") as board:
        for step, batch in zip(steps, progress(loader, f"Training ({stage.name})", len(steps)), strict=True):
            torch.manual_seed(config.seed + step)
            for group in optimizer.param_groups:
                group["lr"] = schedule.learning_rate * _rate(step, schedule.steps)
            with hardware.autocast():
                losses = stage.losses(
                    run, {k: v.to(hardware.device, non_blocking=True) for k, v in batch.items()}
                )
            optimizer.zero_grad()
            torch.stack(list(losses.values())).sum().backward()
            norm = nn.utils.clip_grad_norm_(model.parameters(), 2.0)
            optimizer.step()
            # The memory is short at first, so that a brief run is not mostly its starting point.
            _follow(average, model, max(1 - schedule.average, 9 / (8 + step)))
            last = step == schedule.steps
            if hardware.leads and (step % 10 == 0 or last):
                for name, loss in losses.items():
                    board.add_scalar(f"{stage.name}/{name}", loss.item(), step)
            if hardware.leads and (step % schedule.validate_every == 0 or last):
                stage.validate(average, board, step)
            if hardware.leads and (step % schedule.save_every == 0 or last):
                if not norm.isfinite():
                    raise PagecutError(f"training diverged by step {step}; lower {stage.name}.learning_rate")
                save_checkpoint(path, stage.declaration, modules, optimizer, step=step)
    return average


def _rate(step: int, steps: int) -> float:
    """A short rise, a plateau, and a fall to nothing over the last half."""
    return min(step / (0.02 * steps + 1), 1, 2 * (steps + 1 - step) / steps)


def _follow(average: nn.Module, model: nn.Module, share: float) -> None:
    """Move the weights of `average` this share of the way to those of `model`."""
    ours, theirs = (
        [value for value in (*module.parameters(), *module.buffers()) if value.is_floating_point()]
        for module in (average, model)
    )
    get_ema_multi_avg_fn(1 - share)(ours, theirs, None)
