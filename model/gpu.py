"""The dense network as a GPU runs it: in half precision, and on several pages at a time."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import onnxruntime
from onnxruntime.transformers.float16 import convert_float_to_float16

_ROWS = 256  # view pixels; pages share a batch if their heights round up to the same multiple of this
_PIXELS = 8_000_000  # view pixels in one batch: about 22 pages of 1366 x 4000


def in_half_precision(path: Path) -> bytes:
    """The network at `path` with its convolutions, and all that follows from them, in float16.

    What is computed from the inputs alone stays float32: float16 cannot count the rows of a long page.
    """
    model = _fused(path)
    halves, whole = set(), []
    for node in model.graph.node:
        if node.op_type == "Conv" or halves.intersection(node.input):
            halves.update(node.output)
        else:
            whole.append(node.name)
    return convert_float_to_float16(model, keep_io_types=True, node_block_list=whole).SerializeToString()


def _fused(path: Path) -> onnx.ModelProto:
    """With each batch norm folded into its convolution, since a variance may not fit in float16."""
    with TemporaryDirectory(prefix="pagecut-") as folder:
        for step in ("expanded", "fused"):  # ONNX Runtime expands functions only after it has fused
            options = onnxruntime.SessionOptions()
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
            options.optimized_model_filepath = str(Path(folder, f"{step}.onnx"))
            onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
            path = Path(options.optimized_model_filepath)
        return onnx.load(path)


class Batcher:
    """Stands for `network` in any number of threads, and runs the pages that are waiting as one batch.

    No page waits for company: a batch is whatever came while the last one ran. A page is padded by its own
    size alone, so its result does not depend on the others.
    """

    def __init__(self, network: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> None:
        self._network = network
        self._waiting: dict[Future[np.ndarray], tuple[np.ndarray, np.ndarray]] = {}
        self._device = threading.Lock()

    def __call__(self, planes: np.ndarray, place: np.ndarray) -> np.ndarray:
        """`planes` [1, h, w, PLANES] and `place` [1, 3] to [1, MAPS, h/4, w/4]."""
        rows = planes.shape[1]
        padded = np.pad(planes, ((0, 0), (0, -rows % _ROWS), (0, 0), (0, 0)))
        own: Future[np.ndarray] = Future()
        self._waiting[own] = padded, place
        with self._device:
            if not own.done():
                self._run_with(own)
        maps = own.result()
        return maps[:, :, : maps.shape[2] * rows // padded.shape[1]]

    def _run_with(self, own: Future[np.ndarray]) -> None:
        shape = self._waiting[own][0].shape
        alike = [
            other
            for other, (planes, _) in self._waiting.copy().items()
            if planes.shape == shape and other is not own
        ]
        batch = [own, *alike][: max(_PIXELS // (shape[1] * shape[2]), 1)]
        self._run({future: self._waiting.pop(future) for future in batch})

    def _run(self, batch: dict[Future[np.ndarray], tuple[np.ndarray, np.ndarray]]) -> None:
        planes, places = zip(*batch.values(), strict=True)
        try:
            maps = self._network(np.concatenate(planes), np.concatenate(places))
        except Exception as error:
            for future, inputs in batch.items():
                if len(batch) > 1:  # such as out of memory, where each page may still fit alone
                    self._run({future: inputs})
                else:
                    future.set_exception(error)
            return
        for index, future in enumerate(batch):
            future.set_result(maps[index : index + 1])
