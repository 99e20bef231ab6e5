"""The ways to divide a block's pixels into units: by gaps, rules, frames and things that recur."""

from collections.abc import Iterator

import cv2
import numpy as np

from ...data.boxes import centres, sizes
from .ink import Ink
from .ranking import Divisions, Measures

_GUTTER = 8  # CSS pixels; the narrowest gap between columns
_HEADING_BANDS, _FOOTER_BANDS = 3, 1  # at most this many bands of ink may lie above and below the units
_ROW_CUES = ("by gaps", "by rules", "by recurrence")


def divide_picture(ink: Ink) -> tuple[Divisions, Measures]:
    """The divisions of a block that has some ink, and their measures. The first leaves it whole."""
    box = ink.marks.box
    x, y = centres(box).T
    cuts, gaps = _gaps(box, 1)
    band = np.searchsorted(cuts, y)
    rows = [(np.zeros(0), ""), *((cuts[gaps >= least], "by gaps") for least in _steps(gaps, 3))]
    rows += [(ink.rules, "by rules")] if len(ink.rules) else []
    rows += [(found, "by recurrence") for found in _above_recurring(ink, cuts, gaps)]
    row = np.array([np.searchsorted(at, y) for at, _ in rows])  # [R, M]
    labels, cues = [np.zeros((1, len(box)), np.int64)], [""]
    for top in range(min(_HEADING_BANDS, len(cuts)) + 1):
        for bottom in range(min(_FOOTER_BANDS, len(cuts) - top) + 1):
            body = (band >= top) & (band <= len(cuts) - bottom)
            across, widths = _gaps(box[body], 0)
            for least in (np.inf, *_steps(widths[widths >= _GUTTER], 2)):
                at = across[widths >= least]
                labels.append(np.where(body, row * (len(at) + 1) + np.searchsorted(at, x), -1))
                cues += [cue for _, cue in rows]
    for framed in _in_frames(ink):
        labels.append(framed[None])
        cues.append("by frames")
    every = np.concatenate(labels)
    kept = _distinct(every)
    found, cue = Divisions(ink.marks, every[kept]), np.array(cues)[kept]
    named = {name: cue == name for name in (*_ROW_CUES, "by frames")}
    return found, found.measures() | named | _insides(ink, found)


def may_hold_cards(ink: Ink) -> bool:
    """Whether there is more to a block than one column of text: pictures, frames, rules or a gutter."""
    repeated = max(np.count_nonzero(ink.marks.is_picture), len(ink.frames), len(ink.rules)) > 1
    box = ink.marks.box
    lower = box[box[:, 1] >= np.median(box[:, 1])]  # below any heading
    return bool(repeated or (_gaps(lower, 0)[1] >= 2 * _GUTTER).any())


def entries(ink: Ink, in_columns: bool) -> np.ndarray:
    """[E, 4] the rows of a table, or the entries of a list of links `in_columns`, less the heading."""
    box = ink.lines()
    x, y = centres(box).T
    cuts, gaps = _gaps(box, 1)
    if len(cuts) > 2:  # the lines of one entry lie closer together than entries do
        apart = gaps >= 0.5 * np.sort(gaps)[-2 - len(gaps) // 5] - 2
        cuts, gaps = cuts[apart], gaps[apart]
    row = np.searchsorted(cuts, y)
    if len(cuts) > 1:
        height = sizes(box)[:, 1]
        larger = height[row == 0].max() > height[row > 0].max() + 2
        row[row == 0] = -1 if larger or gaps[0] > 1.5 * np.median(gaps[1:]) + 2 else 0
    across, widths = _gaps(box[row >= 0], 0)
    # Bullets and counts stand apart from their entries too, but they are narrow.
    at = across[(widths >= (3 if len(cuts) else 1.5) * _GUTTER) & in_columns]
    wide = np.diff([box[:, 0].min(), *at, box[:, 2].max()]) > (60 if len(cuts) else 0)
    at = at[wide[:-1] & wide[1:]]
    labels = np.where(row >= 0, row * (len(at) + 1) + np.searchsorted(at, x), -1)
    found = Divisions(ink.marks._replace(box=box), labels[None]).box
    return found if len(found) > 1 else found[:0]


def _distinct(labels: np.ndarray) -> np.ndarray:
    """The first of each set of divisions that group the marks alike, whatever numbers they give the units."""
    span = int(labels.max()) + 2
    slots = labels + 1 + span * np.arange(len(labels))[:, None]
    # A unit is known by a sum over its marks, and a division by the squares of those.
    tokens = np.broadcast_to(np.sin(np.arange(labels.shape[1]) ** 2 + 1), labels.shape)
    units = np.bincount(slots.ravel(), tokens.ravel(), span * len(labels)).reshape(-1, span)[:, 1:]
    return np.sort(np.unique((units**2).sum(1).round(7), return_index=True)[1])


def _gaps(box: np.ndarray, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """The middle and the size of each gap that crosses all of `box` [M, 4]."""
    order = np.argsort(box[:, axis])
    reached, starts = np.maximum.accumulate(box[order, axis + 2])[:-1], box[order[1:], axis]
    clear = starts >= reached
    return (starts + reached)[clear] / 2, (starts - reached)[clear]


def _steps(gaps: np.ndarray, most: int) -> list[float]:
    """The sizes at which wide gaps are best told from narrow ones."""
    ordered = np.unique(gaps)
    jumps = np.diff(np.log(ordered + 4), prepend=np.log(6))
    return ordered[np.argsort(-jumps)[:most]].tolist()


def _above_recurring(ink: Ink, cuts: np.ndarray, gaps: np.ndarray) -> Iterator[np.ndarray]:
    """For things that recur down one edge, such as thumbnails or titles: the gap above each one's row."""
    box, kind = ink.marks.box, ink.marks.kind
    _, group, count = np.unique(kind * 4096 + box[:, 0] // 8, return_inverse=True, return_counts=True)
    prominence = np.bincount(group, sizes(box)[:, 1]) / np.sqrt(count) * (count > 1)
    for best in np.argsort(-prominence)[: min(4, np.count_nonzero(prominence))]:
        own = box[group == best]
        own = own[np.argsort(own[:, 1])]
        apart = own[1:, 1] - own[:-1, 3] > 12  # and not the lines of one paragraph
        starts, stops = (
            np.searchsorted(cuts, own[:-1, 3][apart]),
            np.searchsorted(cuts, own[1:, 1][apart], "right"),
        )
        found = [
            cuts[stop - 1 - gaps[start:stop][::-1].argmax()] if start < stop else top - 1
            for start, stop, top in zip(
                starts.tolist(), stops.tolist(), own[1:, 1][apart].tolist(), strict=True
            )
        ]
        yield np.array(found)


def _in_frames(ink: Ink) -> Iterator[np.ndarray]:
    """Labels [M] for all the outlined or tinted boxes of one width, and for those of one height."""
    middle, frames = centres(ink.marks.box), ink.frames
    for axis in (0, 1):
        size = sizes(frames)[:, axis]
        like = np.abs(size - size[:, None]) <= 6
        for members in np.unique(like[like.sum(1) > 1], axis=0)[:4] if len(frames) else ():
            own = frames[members][:, None]
            inside = ((middle >= own[..., :2]) & (middle <= own[..., 2:])).all(2)  # [F, M]
            if inside.any():
                yield np.where(inside.any(0), inside.argmax(0), -1)


def _insides(ink: Ink, found: Divisions) -> Measures:
    """How the pixels of each unit compare with those of the one before it."""
    table = cv2.integral(ink.plane)
    # The share of ink in each cell of a coarse grid over the unit.
    steps = np.linspace(0, 1, 5)
    xs, ys = (
        ((found.box[:, [axis]] + sizes(found.box)[:, [axis]] * steps) / ink.STEP).astype(int)
        for axis in (0, 1)
    )
    sums = np.diff(np.diff(table[ys[:, :, None], xs[:, None, :]], axis=1), axis=2)
    cells = (sums / np.maximum(np.diff(ys)[:, :, None] * np.diff(xs)[:, None, :], 1)).reshape(len(xs), -1)
    follows = np.diff(found.owner, prepend=-1) == 0
    before = np.roll(cells, 1, 0)
    difference = np.abs(cells - before).sum(1) / ((cells + before).sum(1) + 0.01) * follows
    return {
        "unlike pixels": found.mean(difference) * found.count / np.maximum(found.count - 1, 1),
        "density": found.mean(cells.mean(1)),
    }
