"""A folder of weights, run by ONNX Runtime. Nothing here needs torch."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..data.channels import PLANE_NAMES
from ..data.errors import PagecutError, first_problem
from ..data.sessions import CPU, onnxruntime, session_options, thread_count
from .declaration import Declaration
from .networks import Networks

WEIGHTS_VERSION = "2"
SHIPPED = Path(__file__).parent / "weights"
DENSE_FILE, HEAD_FILE = "dense.onnx", "head.onnx"
_LARGE = 6_500_000  # bytes of input: a page of about 1366 x 6000
_CUDA = "CUDAExecutionProvider"


def weights_folder(weights: str | Path | None) -> Path:
    folder = SHIPPED if weights in (None, "shipped") else Path(weights)
    folder = folder.parent if folder.name in (DENSE_FILE, HEAD_FILE) else folder
    if not all((folder / name).is_file() for name in (DENSE_FILE, HEAD_FILE)):
        raise PagecutError(
            f"{weights or folder}: weights are a folder that holds {DENSE_FILE} and {HEAD_FILE}"
        )
    return folder


def load_networks(weights: str | Path | None = None, device: str = "cpu") -> Networks:
    folder, gpu = weights_folder(weights), gpu_of(device)
    dense = _function(_session(folder / DENSE_FILE, thread_count()))
    if gpu is not None:
        try:
            dense = _on_gpu(folder / DENSE_FILE, gpu)
        except PagecutError:
            if device != "auto":
                raise
    head = _session(folder / HEAD_FILE, 1)  # small and full of indexing, so it stays on one CPU core
    facts = head.get_modelmeta().custom_metadata_map
    if "declaration" in facts:
        declaration = Declaration.model_validate_json(facts["declaration"])
    else:
        declaration = Declaration.of_version_1(list(map(int, facts["vocabulary"].split())))
    if tuple(declaration.planes) != PLANE_NAMES:
        raise PagecutError(f"{folder}: these weights read other planes than this pagecut draws")
    return Networks(dense, _function(head), declaration)


def gpu_of(device: str) -> int | None:
    """The number of the GPU that `device` asks for; None for the CPU."""
    if not (parts := re.fullmatch(r"cpu|auto|cuda(?::([0-9]+))?", device)):
        raise PagecutError(f"no device is called {device!r}; choose cpu, cuda, cuda:N or auto")
    if device != "cpu" and _CUDA in onnxruntime.get_available_providers():
        return int(parts[1] or 0)
    if device.startswith("cuda"):
        raise PagecutError(
            f"device {device} needs an NVIDIA GPU, and onnxruntime-gpu in place of onnxruntime"
        )
    return None


def _session(path: Path, threads: int) -> onnxruntime.InferenceSession:
    try:
        session = onnxruntime.InferenceSession(path, session_options(threads), [CPU])
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise PagecutError(f"{path}: not readable weights ({first_problem(error)})") from error
    version = session.get_modelmeta().custom_metadata_map.get("pagecut_weights")
    if version not in ("1", WEIGHTS_VERSION):
        cause = f"weights format {version} needs a newer pagecut" if version else "not made by pagecut train"
        raise PagecutError(f"{path}: {cause}")
    return session


def _on_gpu(path: Path, number: int) -> Callable[..., np.ndarray]:
    try:
        from .gpu import Batcher, in_half_precision
    except ImportError as error:
        raise PagecutError(
            "a GPU needs the onnx package, which turns the network to half precision"
        ) from error
    onnxruntime.preload_dlls()  # CUDA and cuDNN, where pip installed them
    # The default search times every algorithm anew for each size of page.
    provider = _CUDA, {"device_id": str(number), "cudnn_conv_algo_search": "HEURISTIC"}
    model, options = in_half_precision(path), session_options(1)
    # The level above this one rearranges tensors for the CPU.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    try:
        session = onnxruntime.InferenceSession(model, options, [provider, CPU], enable_fallback=0)
    except Exception as error:
        raise PagecutError(f"device cuda:{number} did not start ({first_problem(error)})") from error
    if _CUDA not in session.get_providers():  # ONNX Runtime only warns, and goes on with the CPU
        raise PagecutError(f"device cuda:{number} did not start; check the driver, CUDA and cuDNN")
    return Batcher(_function(session))


def _function(session: onnxruntime.InferenceSession) -> Callable[..., np.ndarray]:
    names = [argument.name for argument in session.get_inputs()]
    # ONNX Runtime keeps its memory for the next run, which is faster; but not all that a tall page took.
    release = onnxruntime.RunOptions()
    release.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")

    def run(*arrays: np.ndarray) -> np.ndarray:
        options = release if arrays[0].nbytes > _LARGE else None
        return np.asarray(session.run(None, dict(zip(names, arrays, strict=True)), options)[0])

    return run
