"""How often a block's items are counted right, how well records match a listing's, and what items cost.

    python benchmarks/items.py captures/varied/dev --saved varied/dev
    python benchmarks/items.py captures/varied/train --saved varied/train --true-blocks

A counted block is matched to the block that overlaps it most, at IoU 0.5 or more. A true record is found
if one row holds 80% of its words, and a row finds one record at most. A listing is scored if it has as many
true records as a main block, or all of them together, has items.
"""

import argparse
import json
import re
import statistics
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from rich.progress import track

from pagecut import Page, Segmentation, render
from pagecut.data.boxes import iou
from pagecut.data.datasets.labels import Labels, labelled_folders
from pagecut.data.segmentation import Block
from pagecut.inference.items import find_items


def counted_blocks(folder: Path, page: Page) -> list[tuple[Block, int]]:
    labels, found = Labels.load(folder), []
    for region in labels.regions:
        for label in (label for label in region.blocks if label.items is not None):
            alone = labels.model_copy(update={"regions": [region.model_copy(update={"blocks": [label]})]})
            found += [(block, label.items) for block in alone.on(page).blocks]
    return found


def exact_counts(counted: list[tuple[Block, int]], result: Segmentation) -> list[bool]:
    boxes = np.array([block.box for block in result.blocks], float).reshape(-1, 4)
    overlaps = ((iou(np.array(block.box, float), boxes), count) for block, count in counted)
    return [
        len(result.blocks[one.argmax()].items) == count
        for one, count in overlaps
        if one.max(initial=0) >= 0.5
    ]


def records_f1(true: list[list[str]], rows: list[str]) -> float:
    def words(text: str) -> Counter[str]:
        return Counter(re.findall(r"\w+", text.lower()))

    left, found = list(map(words, rows)), 0
    for record in (words(" ".join(cells)) for cells in true):
        best = max(left, key=lambda row, record=record: (row & record).total(), default=None)
        if best is not None and (best & record).total() >= 0.8 * record.total():
            left.remove(best)
            found += 1
    return 2 * found / (len(true) + len(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("captures", type=Path)
    parser.add_argument("--saved", type=Path, help="where each records.json is, if not with the captures")
    parser.add_argument("--true-blocks", action="store_true", help="in place of the network's")
    parser.add_argument("--weights", type=Path)
    options = parser.parse_args()
    if not options.true_blocks:
        from pagecut.inference.predictor import Predictor

        predictor = Predictor(options.weights)
    exact, costs, scores = defaultdict(list), defaultdict(list), []
    for folder in track(labelled_folders(options.captures), "Finding items", transient=True):
        if not any(label.items for region in Labels.load(folder).regions for label in region.blocks):
            continue
        page = Page.load(folder)
        results = {}
        for name, shown in (("with the DOM", page), ("screenshot alone", Page(page.screenshot))):
            start = time.process_time()
            result = results[name] = (
                Labels.load(folder).on(page) if options.true_blocks else predictor.segment(shown)
            )
            middle = time.process_time()
            for block, items in zip(result.blocks, find_items(shown, result.blocks), strict=True):
                block.items = items
            costs[name].append((middle - start, time.process_time() - middle))
        counted = counted_blocks(folder, page)
        for name, result in results.items():
            exact[name] += exact_counts(counted, result)
        if (path := (options.saved or options.captures) / folder.name / "records.json").exists():
            true, counts = (
                json.loads(path.read_bytes()),
                [count for one, count in counted if one.importance == 3],
            )
            if len(true) in (*counts, sum(counts)):
                lines = str(render(results["with the DOM"], "records")).splitlines()
                scores.append(records_f1(true, [json.loads(line)["text"] for line in lines]))
    for name, hits in exact.items():
        blocks, items = (1000 * statistics.median(column) for column in zip(*costs[name], strict=True))
        print(f"{name}: exact in {sum(hits)} of {len(hits)} matched blocks, {statistics.fmean(hits):.1%}")
        print(f"  median CPU time of {len(costs[name])} pages: blocks {blocks:.0f} ms, items {items:.1f} ms")
    if scores:
        print(f"records: mean F1 {statistics.fmean(scores):.3f} on {len(scores)} listings")


if __name__ == "__main__":
    main()
