"""Checkpoints as safetensors files: written in one step, and read without running any code."""

from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import nn

from ..data.errors import PagecutError, first_problem
from ..data.files import write_atomic

CHECKPOINT_VERSION = "1"


def save_checkpoint(
    path: Path, step: int, modules: dict[str, nn.Module], optimizer: torch.optim.Optimizer
) -> None:
    tensors = dict(nn.ModuleDict(modules).state_dict())
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer.{index}.{name}": value for name, value in state.items()}
    _write(path, tensors, step=str(step))


def load_checkpoint(path: Path, modules: dict[str, nn.Module], optimizer: torch.optim.Optimizer) -> int:
    """Restore `modules` and `optimizer`, and return the number of steps done."""
    try:
        with safe_open(path, "pt") as file:
            facts = file.metadata()
            if facts["version"] != CHECKPOINT_VERSION:
                raise PagecutError(f"{path}: checkpoint format {facts['version']} needs a newer pagecut")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        state: dict[int, dict[str, torch.Tensor]] = {}
        for key in [key for key in tensors if key.startswith("optimizer.")]:
            _, index, name = key.split(".")
            state.setdefault(int(index), {})[name] = tensors.pop(key)
        nn.ModuleDict(modules).load_state_dict(tensors)
        optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
        return int(facts["step"])
    except (SafetensorError, RuntimeError, KeyError, TypeError) as error:
        cause = first_problem(error)
        raise PagecutError(
            f"{path}: cannot resume with this recipe ({cause}); choose another output"
        ) from error


class Best:
    """The weights that have scored best so far, in a file, so that a resumed run knows them."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def offer(self, model: nn.Module, score: float) -> None:
        if self.path.exists():
            with safe_open(self.path, "pt") as file:
                if float(file.metadata()["score"]) > score:
                    return
        _write(self.path, model.state_dict(), score=str(score))

    def restore(self, model: nn.Module) -> None:
        if self.path.exists():
            model.load_state_dict(load_file(self.path))


def _write(path: Path, tensors: dict[str, torch.Tensor], **facts: str) -> None:
    plain = {name: value.detach().cpu().contiguous() for name, value in tensors.items()}
    write_atomic(path, save(plain, {"version": CHECKPOINT_VERSION, **facts}))
