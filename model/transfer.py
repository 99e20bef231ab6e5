"""Loading weights into a network whose inputs or outputs may have changed since they were made."""

import logging
import re
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from .columns import Columns
from .declaration import Declaration

_VERSION_1_NAMES = {"accent": "style_shift", "amend": "style_write"}
_log = logging.getLogger(__name__)


def transfer(
    stored: Mapping[str, Tensor], theirs: Declaration, module: nn.Module, ours: Declaration, source: Path
) -> bool:
    """Fill `module` with what fits, and log what does not. Returns whether all did.

    Columns are matched by name. A new input starts with no effect, and a new output at random.
    """
    stored = {".".join(_VERSION_1_NAMES.get(p, p) for p in name.split(".")): v for name, v in stored.items()}
    state, new = module.state_dict(), set()
    for name, value in state.items():
        if name in stored and (fitted := _fitted(name, stored[name], theirs, value, ours)):
            state[name], lacking = fitted
            new |= lacking
        elif value.is_floating_point():
            new.add(re.sub(r"^members\.\d+\.|\.\w+$", "", name))
    module.load_state_dict(state)
    if new:
        _log.warning("%s has nothing that fits these, which start anew: %s", source, ", ".join(sorted(new)))
    return not new


def _fitted(
    name: str, old: Tensor, theirs: Declaration, value: Tensor, ours: Declaration
) -> tuple[Tensor, set[str]] | None:
    """`old` in the shape of `value`, and the names of the columns that it lacks; None if it does not fit."""
    had, wanted = _labels(name, theirs, old), _labels(name, ours, value)
    if not had or not wanted:
        return (old, set()) if old.shape == value.shape else None
    axis = had[0]
    old, filled = old.movedim(axis, 0), value.movedim(axis, 0).clone()
    if old.shape != (len(had[1]), *filled.shape[1:]):
        return None
    rows, is_input = dict(zip(had[1], old, strict=True)), re.search("tokens|read", name)
    for index, label in enumerate(wanted[1]):
        filled[index] = rows.get(label, 0 if is_input else filled[index])
    return filled.movedim(0, axis), {label[0] for label in wanted[1] if label not in rows}


def _labels(
    name: str, declared: Declaration, value: torch.Tensor
) -> tuple[int, Sequence[tuple[str, Hashable]]] | None:
    """The axis of a parameter that runs along declared inputs or outputs, and the label of each place."""
    if re.fullmatch(r"(fine|coarse)\.\w+", name):
        return 0, Columns(declared.maps).labels
    if re.search(r"write\.\w+$", name):
        return 0, [
            label
            for label in Columns(declared.outputs).labels
            if not label[0].startswith(("style", "anchor"))
        ]
    if name.endswith("tokens.weight"):
        return 0, [("some words", token) for token in (None, *declared.vocabulary)]
    if name.endswith("read.0.weight"):
        features = Columns(declared.features).labels
        return 1, features + [("words", index) for index in range(value.shape[1] - len(features))]
    return None
