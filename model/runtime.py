"""A folder of weights, run by ONNX Runtime. Nothing here needs torch."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or ONNX Runtime reports its use to its makers

import numpy as np
import onnxruntime

from ..data.errors import PagecutError, first_problem
from ..data.parallel import cores

WEIGHTS_VERSION = "1"
SHIPPED = Path(__file__).parent / "weights"
DENSE_FILE, HEAD_FILE = "dense.onnx", "head.onnx"


@dataclass(frozen=True)
class Networks:
    """The two networks as functions of arrays, so that ONNX Runtime and torch can both stand behind them."""

    dense: Callable[..., np.ndarray]  # as `DenseNet.forward`
    head: Callable[..., np.ndarray]  # as `NodeHead.forward`
    vocabulary: np.ndarray  # sorted hashes of the tokens that the head knows


def weights_folder(weights: str | Path | None) -> Path:
    folder = SHIPPED if weights in (None, "shipped") else Path(weights)
    folder = folder.parent if folder.name in (DENSE_FILE, HEAD_FILE) else folder
    if not all((folder / name).is_file() for name in (DENSE_FILE, HEAD_FILE)):
        raise PagecutError(f"{weights}: weights are a folder that holds {DENSE_FILE} and {HEAD_FILE}")
    return folder


def load_networks(weights: str | Path | None = None, device: str = "cpu") -> Networks:
    folder = weights_folder(weights)
    # The head is small and full of indexing, so it stays on the CPU.
    dense, head = _session(folder / DENSE_FILE, device, min(cores(), 8)), _session(folder / HEAD_FILE, "cpu", 1)
    vocabulary = np.array(head.get_modelmeta().custom_metadata_map["vocabulary"].split(), np.uint32)
    return Networks(_function(dense), _function(head), vocabulary)


def _session(path: Path, device: str, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # no two pages have the same size
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # idle cores belong to the browser
    providers = _providers(device)
    try:
        session = onnxruntime.InferenceSession(path, options, providers)
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise PagecutError(f"{path}: not readable weights ({first_problem(error)})") from error
    version = session.get_modelmeta().custom_metadata_map.get("pagecut_weights")
    if version != WEIGHTS_VERSION:
        cause = f"weights format {version} needs a newer pagecut" if version else "not made by pagecut train"
        raise PagecutError(f"{path}: {cause}")
    return session


def _providers(device: str) -> list[str | tuple[str, dict[str, str]]]:
    kind, _, index = device.partition(":")
    has_cuda = "CUDAExecutionProvider" in onnxruntime.get_available_providers()
    if kind == "cpu" or (kind == "auto" and not has_cuda):
        return ["CPUExecutionProvider"]
    if kind not in ("cuda", "auto"):
        raise PagecutError(f"no device is called {device!r}; choose cpu, cuda, cuda:N or auto")
    if not has_cuda:
        raise PagecutError(f"device {device} needs an NVIDIA GPU, and onnxruntime-gpu in place of onnxruntime")
    return [("CUDAExecutionProvider", {"device_id": index or "0"}), "CPUExecutionProvider"]


def _function(session: onnxruntime.InferenceSession) -> Callable[..., np.ndarray]:
    names = [argument.name for argument in session.get_inputs()]
    return lambda *arrays: np.asarray(session.run(None, dict(zip(names, arrays, strict=True)))[0])
