"""Between torch modules and a folder of ONNX weights, in both directions."""

import json
import logging
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxscript  # noqa: F401  # torch needs it to export, and would say so only after the training
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn
from torch.export import Dim

from ..data.channels import PLANES
from ..data.files import write_atomic
from ..data.tree import Tree
from .declaration import Declaration
from .features.indices import TOKEN_SLOTS, links
from .maps import MULTIPLE
from .runtime import DENSE_FILE, HEAD_FILE, WEIGHTS_VERSION, load_networks
from .transfer import transfer

_HALF = ".half"
_OPSET = 20  # the oldest ONNX Runtime that pagecut takes reads it


def export_weights(
    folder: Path, dense: nn.Module, head: nn.Module, declaration: Declaration, recipe: str
) -> None:
    """Write both networks, each with the `recipe` that made it."""
    facts = {"pagecut_weights": WEIGHTS_VERSION, "recipe": recipe}
    view = torch.zeros(2, 4 * MULTIPLE, 3 * MULTIPLE, PLANES, dtype=torch.uint8), torch.ones(2, 3)
    size = {0: Dim.DYNAMIC, 1: MULTIPLE * Dim("rows", min=2), 2: MULTIPLE * Dim("columns", min=2)}
    tree = torch.from_numpy(links(Tree(np.array([-1, 0, 0]))))
    nodes = (
        torch.zeros(3, sum(declaration.features.values())),
        torch.zeros(3, TOKEN_SLOTS, dtype=torch.int64),
        tree,
    )
    files = {
        DENSE_FILE: _graph(dense, view, (size, {0: Dim.DYNAMIC}), facts),
        HEAD_FILE: _graph(
            head, nodes, ({0: Dim.DYNAMIC},) * 3, facts | {"declaration": declaration.model_dump_json()}
        ),
    }
    for name, content in files.items():
        write_atomic(folder / name, content)


def import_weights(path: Path, module: nn.Module, declaration: Declaration) -> None:
    """Fill `module` with what fits of an exported file, which keeps every weight under its torch name."""
    stored = {
        tensor.name.removesuffix(_HALF): torch.from_numpy(numpy_helper.to_array(tensor).copy())
        for tensor in onnx.load(path).graph.initializer
    }
    transfer(stored, load_networks(path).declaration, module, declaration, path)


def recipe_of(folder: Path) -> dict[str, Any]:
    """The recipe that made the weights in `folder`."""
    load_networks(folder)  # names the fault in files that are not weights
    facts = {entry.key: entry.value for entry in onnx.load(folder / HEAD_FILE).metadata_props}
    return json.loads(facts["recipe"])


def as_function(module: nn.Module) -> Callable[..., np.ndarray]:
    """`module` as `Networks` holds it."""
    device = next(module.parameters()).device

    @torch.inference_mode()
    def run(*arrays: np.ndarray) -> np.ndarray:
        return module(*(torch.from_numpy(array).to(device) for array in arrays)).cpu().numpy()

    return run


def _graph(
    module: nn.Module, inputs: tuple[Tensor, ...], shapes: tuple[object, ...], facts: dict[str, str]
) -> bytes:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        # Not optimised, as that would fuse and rename the weights. ONNX Runtime fuses them when it loads.
        program = torch.onnx.export(
            module.cpu().eval(),
            inputs,
            dynamic_shapes=shapes,
            dynamo=True,
            opset_version=_OPSET,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph, casts = model.graph, []
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]  # stack traces, with the paths of the machine that trained
    del graph.value_info[:]
    for tensor in graph.initializer:
        if tensor.data_type == TensorProto.FLOAT and len(tensor.dims) > 1:  # stored at half the size
            casts.append(helper.make_node("Cast", [tensor.name + _HALF], [tensor.name], to=TensorProto.FLOAT))
            tensor.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), tensor.name + _HALF)
            )
    nodes = [*casts, *graph.node]
    del graph.node[:]
    graph.node.extend(nodes)
    helper.set_model_props(model, facts)
    return model.SerializeToString()
