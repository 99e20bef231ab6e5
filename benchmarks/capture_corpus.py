"""Capture and segment every labelled page under some folders, and compare label boxes with recorded ones.

    python benchmarks/capture_corpus.py DATA/modern DATA/kreuzer --at-least 500

It also reports memory over the run. `--at-least` goes round again until that many pages are done.
"""

import argparse
import itertools
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

import pagecut
from pagecut.data.boxes import iou, union
from pagecut.data.datasets.labels import Labels, labelled_folders
from pagecut.data.parallel import in_parallel


def agreement(page: pagecut.Page, labels: Labels) -> np.ndarray:
    """[blocks, 2] the IoU of each derived box with the recorded one, and its worst edge in px."""
    nodes, found = page.require_nodes("this benchmark"), []
    for block in (block for region in labels.regions for block in region.blocks if block.box):
        recorded = np.clip(block.box or (), 0, [page.width, page.height] * 2)
        rows = block.rows(nodes)
        derived = union(nodes.extent[rows]) if rows else np.full(4, -1e6)
        found.append((iou(derived, recorded), np.abs(derived - recorded).max()))
    return np.array(found).reshape(-1, 2)


def memory() -> tuple[float, float]:
    """Megabytes of this process, and of the browser and its driver, with shared pages counted once."""
    own, children = psutil.Process(), 0
    for child in own.children(recursive=True):
        with suppress(psutil.Error):
            children += child.memory_full_info().pss
    return own.memory_info().rss / 1e6, children / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--method", default="network")
    parser.add_argument("--workers", type=int, default=3)
    parser.add_argument("--at-least", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=60)
    options = parser.parse_args()
    folders = [folder for root in options.folders for folder in labelled_folders(root)]

    def run(folder: Path) -> tuple[Path, np.ndarray | None]:
        try:
            page = segmenter.loader.load(folder)
            if not segmenter.segment(page).blocks:
                raise ValueError("no block")
            return folder, agreement(page, Labels.load(folder))
        except Exception as error:
            print(f"FAILED {folder}: {error!r}", flush=True)
            return folder, None

    pages: dict[Path, np.ndarray] = {}
    failures, readings, start = 0, [], time.perf_counter()
    todo = itertools.islice(itertools.cycle(folders), max(len(folders), options.at_least))
    with pagecut.Segmenter(options.method, offline=True, timeout=options.timeout) as segmenter:
        for count, (folder, blocks) in enumerate(in_parallel(run, todo, options.workers), 1):
            failures += blocks is None
            if blocks is not None and folder not in pages:
                pages[folder] = blocks
                if (close := (blocks[:, 0] >= 0.9).mean()) < 0.8:
                    print(f"{folder}: {close:.0%} of {len(blocks)} boxes at IoU 0.9", flush=True)
            if count % 10 == 0:
                readings.append(memory())
            if count % 100 == 0:
                own, browser = np.median(readings[-10:], 0)
                print(
                    f"pages {count - 99} to {count}: median {own:.0f} MB, browser {browser:.0f} MB",
                    flush=True,
                )
    overlap, distance = np.concatenate(list(pages.values())).T
    print(f"{len(pages)} of {len(folders)} pages, {failures} failures, {time.perf_counter() - start:.0f} s")
    print(f"{len(overlap)} labelled blocks: {(distance <= 2).mean():.1%} within 2 px on every side,", end=" ")
    print(f"{(overlap >= 0.9).mean():.1%} at IoU 0.9, {(distance > 1e5).sum()} not shown")


if __name__ == "__main__":
    main()
