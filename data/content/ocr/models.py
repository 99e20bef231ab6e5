"""PaddleOCR's detector and recogniser, from the ONNX files in rapidocr's wheel.

None of rapidocr's code is run: it shrinks large pictures, and may download. Each session has one thread, and
callers run several at once. That suits small inputs, and leaves no threads for a forked child to wait on.
"""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...errors import PagecutError, first_problem
from ...sessions import cpu_session

LINE_HEIGHT = 32  # pixels of the recogniser's input
FRAME = 8  # pixels of that input to each of its guesses
_SPACE = 0.2  # the chance of a space at which one is written; it is easily outvoted by "nothing here"


class Words(NamedTuple):
    text: str
    confidence: float  # the mean over its characters


class Models:
    def __init__(self) -> None:
        import onnx

        self._detector = cpu_session(_file("PP-OCRv6_det_small.onnx"), 1)
        # It was exported for lines of 48 px, but reads screen type as well at 32, in two thirds of the time.
        recogniser = onnx.load_from_string(_file("PP-OCRv6_rec_small.onnx"))
        graph = recogniser.graph
        graph.input[0].type.tensor_type.shape.dim[2].dim_value = LINE_HEIGHT
        del graph.value_info[:]
        for attribute in next(node for node in graph.node if node.op_type == "AveragePool").attribute:
            if attribute.name in ("kernel_shape", "strides"):
                attribute.ints[0] = LINE_HEIGHT // 16
        self._recogniser = cpu_session(recogniser.SerializeToString(), 1)
        alphabet = next(fact.value for fact in recogniser.metadata_props if fact.key == "character")
        self._letters = ["", *alphabet.split("\n"), " "]

    def detect(self, pixels: np.ndarray) -> np.ndarray:
        """[height, width]: the chance that each pixel is in the core of a line."""
        height, width = pixels.shape[:2]
        padded = np.pad(pixels, ((0, -height % 32), (0, -width % 32), (0, 0)), "edge")
        return np.asarray(self._detector.run(None, _feed(padded))[0])[0, 0, :height, :width]

    def recognise(self, pixels: np.ndarray) -> Words:
        """Read one line, which is `LINE_HEIGHT` high."""
        chances = np.asarray(self._recogniser.run(None, _feed(pixels))[0])[0]  # [frames, letters]
        best = chances.argmax(axis=1)
        starts = np.flatnonzero((best > 0) & (np.diff(best, prepend=0) != 0))
        if not len(starts):
            return Words("", 0)
        spaced = np.add.reduceat(chances[:, -1] * (best == 0), starts) > _SPACE
        text = "".join(
            self._letters[code] + " " * int(gap) for code, gap in zip(best[starts], spaced, strict=True)
        )
        return Words(
            " ".join(text.split()),
            float(np.maximum.reduceat(chances.max(axis=1) * (best > 0), starts).mean()),
        )


@cache
def models() -> Models:
    return Models()


def _file(name: str) -> bytes:
    try:
        return Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/{name}"))).read_bytes()
    except OSError as error:
        raise PagecutError(
            f"this rapidocr has no {name} ({first_problem(error)}): pip install 'pagecut[ocr]'"
        ) from error


def _feed(pixels: np.ndarray) -> dict[str, np.ndarray]:
    """RGB as [1, 3, height, width] BGR from -1 to 1."""
    return {"x": np.ascontiguousarray(pixels[None, :, :, ::-1].transpose(0, 3, 1, 2), np.float32) / 127.5 - 1}
