"""Following each mark of a screenshot into the other one, along the shifts of the anchors near it."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from ..data.boxes import areas, intersection
from .marks import LOOSE, ScreenMarks, anchors

Shift = tuple[int, int]  # from the old screenshot to the new
_STRICT = 18  # levels of 255 by which a softened pixel may differ where nothing is compressed
_TRIES = 6  # shifts for a mark
_WINDOW = 64  # anchors above a mark, and below it, that count as near
_TAKEN = 0.3  # the share of a box from which it belongs to another mark


class Tracing:
    """A side is 0 for the old screenshot and 1 for the new. No place is the counterpart of two."""

    def __init__(self, old: ScreenMarks, new: ScreenMarks) -> None:
        self._marks = old, new
        found = anchors(old, new)
        noise = np.quantile([anchor.noise for anchor in found], 0.8) if found else 0
        self._tolerance = min(_STRICT + 1.5 * noise, LOOSE)
        found = [anchor for anchor in found if anchor.noise <= self._tolerance]
        self._shifts = np.array([anchor.shift for anchor in found], int).reshape(-1, 2)
        self._anchored = np.array([anchor.box for anchor in found], int).reshape(-1, 4)
        places = self._anchored, self._anchored + np.tile(self._shifts, 2)
        self._orders = [np.argsort(boxes[:, 1], kind="stable") for boxes in places]
        self._places = [boxes[order] for boxes, order in zip(places, self._orders, strict=True)]
        self._groups: dict[Shift, int] = {}  # a number from 1 for each shift, shared by those a pixel apart
        self._claims = [np.zeros((marks.height, marks.width), np.uint16) for marks in self._marks]
        self.found: list[tuple[np.ndarray, Shift]] = []  # boxes of the old screenshot
        waiting = [
            (side, box, self.shifts_near(side, box)) for side in (0, 1) for box in self._marks[side].boxes
        ]
        for turn in range(_TRIES + 1):
            waiting = [
                one for one in waiting if turn >= len(one[2]) or not self._claim(*one[:2], one[2][turn])
            ]
        self.lost: tuple[list[np.ndarray], list[np.ndarray]] = [], []  # on each side
        for side, box, shifts in waiting:
            self._give_up(side, box, shifts)

    def shifts_near(self, side: int, box: np.ndarray) -> list[Shift]:
        """The likeliest first. A mark rather goes with what is above it."""
        middle = int(np.searchsorted(self._places[side][:, 1], box[1]))
        near = slice(max(middle - _WINDOW, 0), middle + _WINDOW)
        places = self._places[side][near]
        common = intersection(places, box)
        across, down = np.maximum(common[:, :2] - common[:, 2:], 0).T
        distances = 3 * across + down * np.where(places[:, 1] > box[1], 2, 1) + (places != box).any(1)
        shifts = self._shifts[self._orders[side][near][np.argsort(distances, kind="stable")]]
        return list(dict.fromkeys([*list(dict.fromkeys(map(tuple, shifts.tolist())))[:_TRIES], (0, 0)]))

    def is_claimed(self, side: int, box: np.ndarray) -> bool:
        return bool(self._claimed(side, box).any())

    def moved(self) -> Iterator[tuple[np.ndarray, Shift]]:
        """The old boxes of each set of marks that has passed a larger one, and their shift."""
        groups = np.array([self._group(tuple(shift)) for shift in self._shifts.tolist()], int)
        old, new = self._anchored, self._anchored + np.tile(self._shifts, 2)
        rivals: defaultdict[int, set[int]] = defaultdict(
            set
        )  # for each anchor, the groups that it has passed
        for order in self._orders:
            for step in range(1, min(_WINDOW, len(order))):
                a, b = order[:-step], order[step:]
                passed = _precedes(old[a], old[b]) & _precedes(new[b], new[a])
                passed |= _precedes(old[b], old[a]) & _precedes(new[a], new[b])
                for ours, theirs in zip(a[passed].tolist(), b[passed].tolist(), strict=True):
                    rivals[ours].add(int(groups[theirs]))
                    rivals[theirs].add(int(groups[ours]))
        members: defaultdict[int, list[tuple[np.ndarray, Shift]]] = defaultdict(list)
        for box, shift in self.found:
            members[self._group(shift)].append((box, shift))
        stayed: set[int] = set()
        for group, count in Counter(groups.tolist()).most_common():
            passers = sum(not rivals[i].isdisjoint(stayed) for i in np.flatnonzero(groups == group).tolist())
            if 4 * passers < min(count, _WINDOW):  # a few may have met a chance look-alike
                stayed.add(group)
            elif members[group]:
                yield np.array([box for box, _ in members[group]]), members[group][0][1]

    def _group(self, shift: Shift) -> int:
        if shift not in self._groups:
            beside = (self._groups.get((shift[0] + x, shift[1] + y)) for x in (-1, 0, 1) for y in (-1, 0, 1))
            self._groups[shift] = next(filter(None, beside), len(self._groups) % 0xFFFF + 1)
        return self._groups[shift]

    def _claimed(self, side: int, box: np.ndarray) -> np.ndarray:
        left, top, right, bottom = box.clip(0).tolist()
        return self._claims[side][top:bottom, left:right]

    def _claim(self, side: int, box: np.ndarray, shift: Shift) -> bool:
        ours, theirs = self._marks[side], self._marks[1 - side]
        way = (-shift[0], -shift[1]) if side else shift
        if ours.height == theirs.height:  # two windows, over whose edge a mark may have been pushed in part
            box = intersection(box, np.array([0, -way[1], ours.width, theirs.height - way[1]]))
        if not areas(box):
            return False
        group, places = self._group(shift), [self._claimed(side, box), self._claimed(1 - side, box + way * 2)]
        if places[0].all():
            return True
        if any(np.count_nonzero(one[one != group]) > _TAKEN * one.size for one in places):
            return False
        if not ours.is_at(box, theirs, way, self._tolerance):
            return False
        for one in places:
            one[:] = group
        self.found.append((box + way * 2 if side else box, shift))
        return True

    def _give_up(self, side: int, box: np.ndarray, shifts: list[Shift]) -> None:
        ours, theirs = self._marks[side], self._marks[1 - side]
        there = box + np.array(shifts[0] * 2) * (-1 if side else 1)
        claimed = self._claimed(side, box)
        outside = there[1] >= theirs.height - 4
        if claimed.all() or (outside and ours.height == theirs.height):
            return
        self.lost[side].append(box)
        # A line that has grown at its end holds the whole of the former one.
        if np.count_nonzero(claimed == self._group(shifts[0])) > _TAKEN * claimed.size:
            there = intersection(there, np.array([0, 0, theirs.width, theirs.height]))
            self.lost[1 - side].extend([there] if areas(there) else [])


def _precedes(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Whether each of `a` is straight above, or straight to the left of, its partner in `b`."""
    common = intersection(a, b)
    above, left = ((common[:, 2:] > common[:, :2]) & (a[:, [3, 2]] <= b[:, [1, 0]])).T
    return above | left
