"""The public way to segment: any input in, a Segmentation out."""

import asyncio
import ctypes
import json
import os
import weakref
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from ..data.capture.options import CaptureKeywords, CaptureOptions
from ..data.content.ocr import require_ocr
from ..data.content.ocr.transcript import Transcript, with_text
from ..data.errors import PagecutError, split_keywords
from ..data.files import digest
from ..data.inputs import Input, Loader, Source, load_async
from ..data.page import Page
from ..data.segmentation import Segmentation
from ..data.sources.kinds import SUFFIXES, place_of, saved_page_in
from ..data.version import __version__
from .methods import Method, load_method

if TYPE_CHECKING:
    from playwright import async_api


class SegmenterKeywords(CaptureKeywords, total=False):
    method: str
    granularity: float
    weights: str | Path | None
    device: str
    ocr: bool
    warm: bool


class Segmenter:
    """Segments page after page, keeping the browser and the model warm. Threads and tasks may share one.

    `granularity` runs from 0 (a few coarse blocks) to 1 (single cards and paragraphs).
    With `ocr`, the blocks of a bare screenshot get their text, which needs `pagecut[ocr]`.
    With `warm`, the browser starts while the weights load, and not when the first page needs it.
    Other keywords are the fields of `CaptureOptions`, such as `width` and `offline`.
    """

    def __init__(
        self,
        method: str = "network",
        granularity: float = 0.5,
        weights: str | Path | None = None,
        device: str = "cpu",
        *,
        ocr: bool = False,
        warm: bool = False,
        **capture: Unpack[CaptureKeywords],
    ) -> None:
        split_keywords(capture, SegmenterKeywords)
        if not 0 <= granularity <= 1:
            raise PagecutError(f"granularity must be from 0 to 1, not {granularity}")
        if ocr:
            require_ocr()
        self.granularity, self.ocr = float(granularity), ocr
        self._name, self._weights, self._device = method, weights, device
        self.loader = Loader(CaptureOptions(**capture))
        try:
            if warm:
                self.loader.warm()
            self.method: Method = load_method(method, weights, device)
        except BaseException:
            self.close()
            raise
        _segmenters.add(self)

    def segment(self, source: Source) -> Segmentation:
        """Segment a URL, a saved page, a capture folder, a screenshot or an open Playwright page."""
        page = self.loader.load(source)
        result = self.method(page, self.granularity)
        if self.ocr and page.nodes is None:
            return with_text(result, Transcript(page, result, result.blocks))
        return result

    async def segment_async(self, source: "Source | async_api.Page") -> Segmentation:
        """The same without blocking the event loop. It also takes a page of Playwright's async API."""
        from playwright import async_api

        if isinstance(source, async_api.Page):
            source = await load_async(source, self.loader.options)
        return await asyncio.to_thread(self.segment, source)

    @property
    def fingerprint(self) -> str:
        """A digest of all that decides a result, apart from the page."""
        return digest([capture_fingerprint(self.loader.options), self.method_fingerprint])

    @property
    def method_fingerprint(self) -> str:
        """A digest of all that decides the blocks of a captured page."""
        parts: list[str | bytes] = [__version__, self._name, str(self.granularity), *["ocr"] * self.ocr]
        if self._name == "network":
            from ..model.runtime import DENSE_FILE, HEAD_FILE, gpu_of, weights_folder

            parts.append("cpu" if gpu_of(self._device) is None else "gpu")
            parts += [(weights_folder(self._weights) / file).read_bytes() for file in (DENSE_FILE, HEAD_FILE)]
        return digest(parts)

    def _after_fork(self) -> None:
        """The network's threads stay with the parent, so the child loads its own when a page needs it."""
        # ONNX Runtime would wait for those threads for ever if the session were freed, even at exit.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self.method))

        def reloading(page: Page, granularity: float) -> Segmentation:
            self.method = load_method(self._name, self._weights, self._device)
            return self.method(page, granularity)

        self.method = reloading

    def close(self) -> None:
        self.loader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


_segmenters = weakref.WeakSet[Segmenter]()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: [segmenter._after_fork() for segmenter in _segmenters])


def capture_fingerprint(options: CaptureOptions) -> str:
    """A digest of all that decides a capture, apart from the page."""
    # The command gives 60.0 where a program gives 60, and a Path where it gives a string.
    told = {
        name: float(value) if type(value) is int else value for name, value in vars(options).items() if value
    }
    login = Path(options.storage_state).read_bytes() if isinstance(options.storage_state, str | Path) else b""
    return digest([__version__, json.dumps(told, default=str), login])


def needs_browser(source: object) -> bool:
    """Whether `source` looks like a page to render. Nothing is read, and a wrong guess costs only time."""
    source = source.source if isinstance(source, Input) else source
    with suppress(PagecutError, OSError):  # loading the page will report it
        place = place_of(source) if isinstance(source, str | Path) else None
        if isinstance(place, Path) and place.is_dir():
            place = saved_page_in(place)
        if isinstance(place, Path):
            return SUFFIXES.get(place.suffix.lower()) in ("html", "mhtml") and place.is_file()
        return place is not None
    return False


def segment(source: Source, **options: Unpack[SegmenterKeywords]) -> Segmentation:
    """Segment one page. The options are those of `Segmenter`."""
    options.setdefault("warm", needs_browser(source))
    with Segmenter(**options) as segmenter:
        return segmenter.segment(source)


async def segment_async(
    source: "Source | async_api.Page", **options: Unpack[SegmenterKeywords]
) -> Segmentation:
    """`segment` for async code, such as an open page of Playwright's async API."""
    segmenter = await asyncio.to_thread(Segmenter, **options)
    try:
        return await segmenter.segment_async(source)
    finally:
        await asyncio.to_thread(segmenter.close)
