"""Likeness by content: the runs of words that the main content of two pages shares."""

import hashlib
from collections.abc import Sequence

import numpy as np

from ..data.content import ocr
from ..data.inputs import Source
from ..evaluation.shingles import shingles
from ..export.formats import render
from ..inference.segmenter import Segmenter
from .likeness import Fingerprint, TooLittle

_VERSION = 1  # raise it with any change to what a fingerprint holds
_RUN = 3  # words
_FEWEST_RUNS = 20
_HASHES = 256  # the estimate of a share is then good to about 0.03
_SKETCH = np.dtype([("runs", "<u4"), ("minima", "<u2", _HASHES)])
_FACTORS = np.frombuffer(hashlib.shake_128(b"pagecut").digest(8 * _HASHES), "<u8") | np.uint64(1)


class Wording:
    name = "content"
    threshold = 0.5  # set on the train pages of benchmarks/similar_content.py

    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        options = segmenter.loader.options
        capture = options.width, options.max_height, options.viewport, options.script
        self.settings = repr((_VERSION, segmenter.method_fingerprint, ocr.installed(), capture))

    def fingerprints(self, source: Source, query: bool) -> list[Fingerprint]:
        result = self._segmenter.segment(source)
        if result.page and result.page.nodes is None and not ocr.installed():
            raise TooLittle("the text of a screenshot is read only with pagecut[ocr]")
        return [fingerprint_of(str(render(result, "text")))]

    def estimate(self, query: Fingerprint, sketches: np.ndarray) -> np.ndarray:
        """The runs in common over the geometric mean of the two counts: kinder to added text than Jaccard."""
        ours, theirs = np.frombuffer(query.sketch, _SKETCH)[0], sketches.view(_SKETCH)[:, 0]
        jaccard = (theirs["minima"] == ours["minima"]).sum(1, dtype=np.uint16) / _HASHES
        a, b = float(ours["runs"]), theirs["runs"].astype(float)
        return np.minimum(jaccard / (1 + jaccard) * (a + b), np.minimum(a, b)) / np.sqrt(a * b)

    def refine(self, query: Fingerprint, details: Sequence[bytes], estimates: np.ndarray) -> np.ndarray:
        return estimates

    def close(self) -> None:
        self._segmenter.close()


def fingerprint_of(text: str) -> Fingerprint:
    """A MinHash sketch, of which 16 bits a hash are kept."""
    runs = shingles(text, _RUN)
    if len(runs) < _FEWEST_RUNS:
        raise TooLittle("its main content has hardly any words")
    digests = b"".join(hashlib.blake2b(" ".join(run).encode(), digest_size=8).digest() for run in runs)
    hashes = np.frombuffer(digests, "<u8")
    minima = np.array([(hashes * factor).min() for factor in _FACTORS]) >> np.uint64(16)
    return Fingerprint(np.array((len(runs), minima.astype(np.uint16)), _SKETCH).tobytes())
