"""What a way of telling pages alike must offer, so that one index and one search serve each."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ..data.inputs import Source


class Fingerprint(NamedTuple):
    sketch: bytes  # of one length for all pages; a search compares every one
    detail: bytes = b""  # read only for the pages whose sketches come nearest


class TooLittle(Exception):
    """The page shows too little to be like any other. The message says what it lacks."""


class Likeness(Protocol):
    name: str
    settings: str  # all that decides a fingerprint, apart from the page; it holds the format's version
    threshold: float  # the score from which two pages are alike

    def fingerprints(self, source: Source, query: bool) -> list[Fingerprint]:
        """The first is the one to store. A `query` may have more, where it can be read in several ways."""
        ...

    def estimate(self, query: Fingerprint, sketches: np.ndarray) -> np.ndarray:
        """[N] scores of [N, bytes] uint8 sketches."""
        ...

    def refine(self, query: Fingerprint, details: Sequence[bytes], estimates: np.ndarray) -> np.ndarray:
        """The final scores of a few pages, from 0 to 1."""
        ...

    def close(self) -> None: ...
