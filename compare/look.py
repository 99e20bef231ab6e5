"""Likeness by look: the layout of the first screen, and a little its colours."""

import zlib
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ..data.capture.options import WINDOW_HEIGHT, CaptureOptions
from ..data.inputs import Loader, Source
from ..data.page import Page
from .layout import ACROSS, COLUMNS, ROWS, TEXT, ScreenLayout, aligned, layout_of, smoothed
from .likeness import Fingerprint, TooLittle

_VERSION = 1  # raise it with any change to what a fingerprint holds
_FEWEST_ROWS = 16  # with a rule or text: about four lines
_USUAL_WIDTH, _WIDEST_WINDOW = CaptureOptions.width, 2000
_PROFILE_ROWS = 112
_UNIT = 400  # the length of a sketch, whose entries then fit a byte
_CHUNK = 1024  # sketches that are turned into floats at a time, so that they stay in the cache


class Look:
    name = "look"
    threshold = 0.45  # set on the train pages of benchmarks/similar_look.py

    def __init__(self, options: CaptureOptions) -> None:
        self._loader = Loader(replace(options, viewport=True))
        self.settings = repr((_VERSION, options.width, float(options.scale or 0), options.script))

    def fingerprints(self, source: Source, query: bool) -> list[Fingerprint]:
        page = self._loader.load(source)
        first, *others = self._scales(page)
        if not (stored := _fingerprint(page.screenshot, first)):
            raise TooLittle("its first screen is all but blank")
        return [stored, *filter(None, (_fingerprint(page.screenshot, scale) for scale in others if query))]

    def _scales(self, page: Page) -> list[float]:
        """The likeliest first. Large headlines alone make a plain first screen look like a retina one."""
        if page.nodes is not None or self._loader.options.scale:
            return [page.scale]
        phone = page.scale > 1.5 and page.height > 1.5 * page.width and page.width < 500 * page.scale
        likeliest = page.scale if phone or page.width > _WIDEST_WINDOW else 1.0
        resized = max(page.width / _USUAL_WIDTH, 0.1)
        return list(dict.fromkeys([likeliest, page.scale, resized]))

    def estimate(self, query: Fingerprint, sketches: np.ndarray) -> np.ndarray:
        ours = np.frombuffer(query.sketch, np.int8) / np.float32(_UNIT**2)
        chunks = (sketches[start : start + _CHUNK].view(np.int8) for start in range(0, len(sketches), _CHUNK))
        return np.concatenate([chunk.astype(np.float32) @ ours for chunk in chunks])

    def refine(self, query: Fingerprint, details: Sequence[bytes], estimates: np.ndarray) -> np.ndarray:
        fit = aligned(_unpacked(query.detail), [_unpacked(detail) for detail in details])
        return (0.7 * fit + 0.3 * estimates).clip(0, 1)

    def close(self) -> None:
        self._loader.close()


def _fingerprint(screenshot: np.ndarray, scale: float) -> Fingerprint | None:
    screen = screenshot[: round(WINDOW_HEIGHT * scale)]
    if scale != 1:
        size = [max(round(side / scale), 1) for side in screen.shape[1::-1]]
        screen = cv2.resize(screen, size, interpolation=cv2.INTER_AREA if scale > 1 else cv2.INTER_CUBIC)
    screen = screen[:WINDOW_HEIGHT]
    screen = cv2.copyMakeBorder(screen, 0, WINDOW_HEIGHT - len(screen), 0, 0, cv2.BORDER_REPLICATE)
    layout = layout_of(screen)
    if layout.cover[:, [ACROSS, TEXT]].any((1, 2)).sum() < _FEWEST_ROWS:
        return None
    detail = zlib.compress(layout.width.to_bytes(4) + layout.cover.tobytes())
    return Fingerprint(_sketch(layout, screen), detail)


def _unpacked(detail: bytes) -> ScreenLayout:
    content = zlib.decompress(detail)
    return ScreenLayout(
        int.from_bytes(content[:4]), np.frombuffer(content[4:], np.uint8).reshape(ROWS, -1, COLUMNS)
    )


def _sketch(layout: ScreenLayout, screen: np.ndarray) -> bytes:
    """A vector whose product with another is a weighted mean of the correlations of their parts."""
    stretched, centred = (layout.at(_USUAL_WIDTH, anchor) ** 2 for anchor in ("stretched", "centre"))
    parts: list[tuple[float, np.ndarray]] = []
    for plane in (ACROSS, TEXT):
        # The heights of rules and lines hardly depend on the width, and least near the top.
        profile = np.sqrt(stretched[:, plane].mean(1))
        profile = (profile - smoothed(profile, 4))[:_PROFILE_ROWS]
        parts.append((0.23, profile * np.exp(-np.arange(_PROFILE_ROWS) / 75)))
    for cover in (*stretched.swapaxes(0, 1), *centred.swapaxes(0, 1)):
        grid = np.sqrt(cv2.resize(cover, (12, 6), interpolation=cv2.INTER_AREA)).ravel()
        parts.append((0.07, grid - grid.mean()))
    colours = (
        np.bincount(((screen[::4, ::4] >> 6) @ np.array([16, 4, 1], np.uint8)).ravel(), minlength=64) ** 0.25
    )
    parts.append((0.12, colours - colours.mean()))
    vector = np.concatenate([part * weight**0.5 / (np.linalg.norm(part) + 1e-6) for weight, part in parts])
    vector *= _UNIT / (np.linalg.norm(vector) + 1e-6)
    return np.rint(vector).clip(-127, 127).astype(np.int8).tobytes()
