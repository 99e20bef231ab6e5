"""Checkpoints as safetensors files: written in one step, and read without running any code."""

from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn

from ..data.errors import PagecutError, first_problem
from ..data.files import write_atomic
from ..model.declaration import Declaration
from ..model.transfer import transfer

CHECKPOINT_VERSION = "2"


def save_checkpoint(
    path: Path,
    declaration: Declaration,
    modules: dict[str, nn.Module],
    optimizer: torch.optim.Optimizer | None = None,
    **facts: object,
) -> None:
    tensors = dict(nn.ModuleDict(modules).state_dict())
    for index, state in optimizer.state_dict()["state"].items() if optimizer else ():
        tensors |= {f"optimizer.{index}.{name}": value for name, value in state.items()}
    plain = {name: value.detach().cpu().contiguous() for name, value in tensors.items()}
    facts |= {"version": CHECKPOINT_VERSION, "declaration": declaration.model_dump_json()}
    write_atomic(path, save(plain, {name: str(value) for name, value in facts.items()}))


def facts_of(path: Path) -> dict[str, str]:
    """What `save_checkpoint` was told; nothing if there is no such file."""
    if not path.exists():
        return {}
    try:
        with safe_open(path, "pt") as file:
            facts = file.metadata() or {}
    except SafetensorError as error:
        raise PagecutError(
            f"{path}: not a checkpoint ({first_problem(error)}); choose another output"
        ) from error
    if facts.get("version") not in ("1", CHECKPOINT_VERSION):
        raise PagecutError(f"{path}: checkpoint format {facts.get('version')} needs a newer pagecut")
    return facts


def load_checkpoint(
    path: Path,
    ours: Declaration,
    modules: dict[str, nn.Module],
    optimizer: torch.optim.Optimizer | None = None,
) -> None:
    """Restore what fits of `modules` and, if all does, `optimizer`."""
    facts, tensors = facts_of(path), load_file(path)
    if "declaration" in facts:
        theirs = Declaration.model_validate_json(facts["declaration"])
    else:
        theirs = Declaration.of_version_1(ours.vocabulary)

    def under(prefix: str) -> dict[str, Tensor]:
        found = {
            key.removeprefix(f"{prefix}."): v for key, v in tensors.items() if key.startswith(f"{prefix}.")
        }
        return {key.removeprefix("module."): value for key, value in found.items()}

    # Version 1 gave the best head's weights no prefix.
    fits = [transfer(under(name) or tensors, theirs, module, ours, path) for name, module in modules.items()]
    if optimizer and all(fits) and theirs.outputs == ours.outputs:
        parameters = (parameter for group in optimizer.param_groups for parameter in group["params"])
        for index, parameter in enumerate(parameters):
            for name, value in under(f"optimizer.{index}").items():
                # The fused optimiser needs moments that are laid out as their parameters are.
                like = torch.empty_like(parameter) if value.ndim else torch.empty((), device=parameter.device)
                if like.shape == value.shape:
                    optimizer.state[parameter][name] = like.copy_(value)
                else:
                    raise PagecutError(f"{path}: cannot resume with this recipe; choose another output")
