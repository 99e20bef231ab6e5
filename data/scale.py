"""How many pixels of a bare screenshot make one CSS pixel, told from its size and the size of its text."""

import cv2
import numpy as np

# The widths in CSS pixels of common windows and devices, at each scale.
_DESKTOPS = (1024, 1152, 1200, 1280, 1366, 1440, 1470, 1512, 1536, 1600, 1680, 1728, 1920, 2560)
_TABLETS = (744, 768, 800, 810, 820, 834)
_PHONES = (320, 360, 375, 384, 390, 393, 402, 412, 414, 428, 430, 440)
# For each scale: those widths, the odds of one of them, and the odds of any other width.
_SCALES = {
    1.0: ((*_DESKTOPS, *_TABLETS, *_PHONES), 1, 0.05),
    1.25: ((1280, 1366, 1440, 1536, 2048), 0.04, 0.0003),
    1.5: ((1280, 1366, 1440, 1707, 2560), 0.04, 0.0003),
    2.0: ((*_DESKTOPS, *_TABLETS, *_PHONES), 0.3, 0.01),
    2.625: ((412,), 0.3, 0),
    3.0: ((*_PHONES, 1280, 1366), 0.5, 0.0003),
    3.5: ((412,), 0.03, 0),
}
_NARROWEST = 240  # CSS pixels; a narrower picture would be no page
_LOWEST = 480  # CSS pixels; few windows are lower
_LINE = 13.0  # CSS pixels from the top of a typical line's tall letters to the foot of its low ones
_SPREAD = 0.16  # of its logarithm, from page to page
_STRIP, _BAND = 96, 512  # the width and height of the pieces in which lines are measured
_SAMPLE = 1_500_000  # pixels to look at
_FEWEST_LINES = 8


def infer_scale(picture: np.ndarray) -> float:
    """The likeliest scale. With too little text to tell, the width decides."""
    width, line = picture.shape[1], line_height(picture)

    def odds(scale: float) -> float:
        widths, usual, unusual = _SCALES[scale]
        prior = usual if any(abs(width - known * scale) < 2 for known in widths) else unusual
        if scale > 1 and width < _NARROWEST * scale:
            return 0
        if _LOWEST <= picture.shape[0] < _LOWEST * scale:  # a whole window, but not at this scale
            prior *= 0.02 ** (scale - 1)
        # Student's t, since a few pages have very large or very small text.
        return prior * (1 + (np.log(line / scale / _LINE) / _SPREAD) ** 2 / 8) ** -4.5 if line else prior

    return max(_SCALES, key=odds)


def line_height(picture: np.ndarray) -> float | None:
    """The typical height in pixels of the ink of a line of text."""
    height, width = picture.shape[:2]
    strips = (width - 1) // _STRIP
    if not strips:
        return None
    starts = range(0, height, _BAND)
    found = []
    for top in starts[:: -(-height * width // _SAMPLE)]:
        grey = cv2.cvtColor(picture[top : top + _BAND, : strips * _STRIP + 1], cv2.COLOR_RGB2GRAY)
        strokes = (cv2.absdiff(grey[:, 1:], grey[:, :-1]) > 32).view(np.uint8)
        counts = strokes.reshape(len(grey), strips, _STRIP).sum(2, dtype=np.uint8).T  # [strips, rows]
        # A line is a run of rows with strokes, between blank ones. Padding keeps the strips apart.
        counts = np.pad(counts, ((0, 0), (1, 1))).ravel()
        begin, end = np.flatnonzero(np.diff(counts > 0)).reshape(-1, 2).T + 1
        if len(begin):
            found.append((end - begin)[np.maximum.reduceat(counts, begin) >= 12])
    heights = np.concatenate([np.zeros(0), *found])
    heights = heights[(heights >= 5) & (heights <= 90)]
    return float(np.median(heights)) if len(heights) >= _FEWEST_LINES else None
