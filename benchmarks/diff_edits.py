"""How often `diff` is right on scripted edits to labelled pages, with the DOM and on screenshots alone.

    python benchmarks/diff_edits.py modern/dev --cache CACHE [--pages 50] [--edits 4]

An edit of the labelled main content must be reported there, and nowhere else. Any other edit must leave the
main content unchanged: no change is reported in it, or at importance 3. CACHE keeps renders and results.
"""

import argparse
import json
from collections import defaultdict
from dataclasses import replace
from itertools import chain, cycle, islice
from pathlib import Path

import numpy as np

from pagecut import Page, PagecutError, Segmentation, Segmenter
from pagecut.compare.diffing import diff
from pagecut.data.blocks import text_of
from pagecut.data.boxes import areas, centres, intersection
from pagecut.data.capture.browser import CaptureOptions
from pagecut.data.datasets.labels import Labels, labelled_folders
from pagecut.data.files import write_atomic
from pagecut.data.page import CAPTURE_FILE

_MAIN = ("word", "figure", "picture", "link", "order", "new item", "lost item", "word and banner")
_OTHER = ("banner", "classes", "time", "other text")
_KINDS = [kind for i in range(4) for kind in (_MAIN[2 * i], _OTHER[i], _MAIN[2 * i + 1])]
_NOT_IN_PIXELS = ("link", "time")
_EDIT = (Path(__file__).parent / "diff_edits.js").read_text()
_SLACK = np.array([-8, -8, 8, 8])


def edited(folder: Path, kind: str, cache: Path, segmenter: Segmenter) -> Page | None:
    """None if the page has no place for such an edit."""
    stored = cache / folder.name / kind
    if not stored.exists():
        blocks = [block for region in Labels.load(folder).regions for block in region.blocks]
        main, noise = (
            [path for one in blocks if one.importance == level for path in one.nodes] for level in (3, 1)
        )
        script = f"({_EDIT})(...{json.dumps([kind, main, noise, 12345 + len(folder.name)])})"
        try:
            segmenter.loader.load(folder, CaptureOptions(offline=True, script=script)).save(stored)
        except PagecutError as error:
            if "no place for this edit" not in str(error):
                raise
            stored.mkdir(parents=True)
    return Page.load(stored) if (stored / CAPTURE_FILE).exists() else None


def segmented(page: Page, stem: Path, segmenter: Segmenter) -> Segmentation:
    stored = stem.with_name(f"{stem.name}.{segmenter.method_fingerprint[:8]}.json")
    if not stored.exists():
        write_atomic(stored, segmenter.segment(page).to_json())
    return Segmentation.load(stored).model_copy(update={"page": page})


def edited_boxes(old: Page, new: Page, kind: str) -> list[np.ndarray]:
    """[N, 4] in each version."""
    rows = [
        row
        for row, given in enumerate(new.nodes.attributes)
        if "was-edited" in given.get("class", "").split()
    ]
    before = [] if kind == "new item" else [old.nodes.find(new.nodes.xpath[row]) for row in rows]
    return [old.nodes.extent[[row for row in before if row is not None]], new.nodes.extent[rows]]


def is_right(old: Segmentation, new: Segmentation, kind: str, places: list[np.ndarray]) -> bool:
    """`places` are the boxes of the edit in each version, or for another edit those of the main content."""
    changes = diff(old, new).changes
    sides = [
        [(side.box, boxes) for side, boxes in zip((one.old, one.new), places, strict=True) if side]
        for one in changes
    ]
    if kind in _OTHER:
        points = [
            (np.tile(centres(np.array(box)), 2) + _SLACK / 8, boxes) for both in sides for box, boxes in both
        ]
        inside = any(areas(intersection(boxes, point)).any() for point, boxes in points)
        return not inside and all(change.importance != 3 for change in changes)
    there = [
        any(areas(intersection(boxes + _SLACK, np.array(box))).any() for box, boxes in both) for both in sides
    ]
    if kind == "word and banner":  # which may be reported too, but not as main content
        there = [
            at
            for at, one in zip(there, changes, strict=True)
            if at or one.old or one.new.box[3] > 80 or one.importance == 3
        ]
    return bool(there) and all(there)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--pages", type=int)
    parser.add_argument("--edits", type=int, default=4, help="for each page; the kinds take turns")
    parser.add_argument("--no-screenshots", action="store_true")
    arguments = parser.parse_args()
    right, kinds = defaultdict(lambda: defaultdict(list)), cycle(_KINDS)
    with Segmenter() as segmenter:
        for folder in labelled_folders(arguments.folder)[: arguments.pages]:
            home, olds = arguments.cache / folder.name, {}
            turn = list(islice(kinds, arguments.edits))
            for kind in turn if (old := edited(folder, "none", arguments.cache, segmenter)) else ():
                if not (new := edited(folder, kind, arguments.cache, segmenter)):
                    continue
                places = edited_boxes(old, new, kind)
                if kind in _OTHER:
                    truths = (Labels.load(folder).on(page).blocks for page in (old, new))
                    places = [
                        np.array([one.box for one in truth if one.importance == 3]).reshape(-1, 4)
                        for truth in truths
                    ]
                right["whole text"][kind].append(
                    (text_of(old.nodes, [0]) != text_of(new.nodes, [0])) == (kind in _MAIN)
                )
                for way in ("DOM", "screenshots")[
                    : 1 if arguments.no_screenshots or kind in _NOT_IN_PIXELS else 2
                ]:
                    a, b = (page if way == "DOM" else replace(page, nodes=None) for page in (old, new))
                    olds[way] = olds.get(way) or segmented(a, home / f"none-{way}", segmenter)
                    right[way][kind].append(
                        is_right(olds[way], segmented(b, home / f"{kind}-{way}", segmenter), kind, places)
                    )
                    if not right[way][kind][-1]:
                        print(f"wrong: {folder.name}, {kind}, {way}", flush=True)
    print("| edit |", " | ".join(right), "|\n|---" + "|---" * len(right) + "|")
    for kind in (*_MAIN, *_OTHER, "all"):
        cells = [[*chain(*way.values())] if kind == "all" else way.get(kind, []) for way in right.values()]
        print(f"| {kind} |", *(f"{sum(cell)} of {len(cell)} |" if cell else "|" for cell in cells))


if __name__ == "__main__":
    main()
