"""Word F1 and time of the main text of bare screenshots, with stock rapidocr beside it.

    python benchmarks/ocr.py captures/varied/dev labels network --every 4
    python benchmarks/ocr.py captures/varied/dev network rapidocr --every 10

Each capture is stripped of its DOM. Its true text is the visible text of the blocks of importance 3 in its
`labels.json`. `labels` reads within those blocks, `network` within the main blocks that the network finds,
and `rapidocr` the whole picture. Times are for all the work on a page, with the models loaded.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from pagecut import Page, Segmentation, render
from pagecut.data.content.ocr.models import models
from pagecut.data.datasets.labels import Labels, labelled_folders
from pagecut.data.locators import resolve
from pagecut.data.sessions import thread_count
from pagecut.evaluation.shingles import shingle_score
from pagecut.inference.methods import load_method


def visible_text(truth: Segmentation, page: Page) -> str:
    """The main blocks as pagecut writes them, less what is folded or scrolled away."""
    nodes, main = page.require_nodes("this benchmark"), [one for one in truth.blocks if one.importance == 3]
    breaks = ~np.char.startswith(nodes.display, "inline") | nodes.is_tag({"br"})
    line = nodes.tree.nearest(breaks)
    text = ""
    for root in (root for block in main for root in resolve(nodes, block.nodes)):
        last = -1
        for row in range(root, nodes.tree.end[root]):
            if nodes.visible[row] or not nodes.text[row].strip():
                text += " " * int(line[row] != last) + nodes.text[row]
                last = line[row]
    return text


def reader(name: str, weights: Path | None) -> Callable[[Page, Segmentation], str]:
    """From a bare screenshot and its true blocks to its text."""
    if name == "rapidocr":
        from rapidocr import RapidOCR

        threads = {
            "EngineConfig.onnxruntime.intra_op_num_threads": thread_count()
        }  # as many as pagecut takes
        engine = RapidOCR(params={"Global.log_level": "error", **threads})
        return lambda page, _: "\n".join(engine(page.screenshot[..., ::-1].copy()).txts or ())
    models()
    if name == "labels":
        return lambda page, truth: str(render(truth.model_copy(update={"page": page}), "text"))
    method = load_method(name, weights)
    return lambda page, _: str(render(method(page, 0.5), "text"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("captures", type=Path)
    parser.add_argument("methods", nargs="+", choices=("labels", "network", "rapidocr"))
    parser.add_argument("--every", type=int, default=1, help="take every Nth page, in the order of names")
    parser.add_argument("--weights", type=Path)
    options = parser.parse_args()
    readers = {name: reader(name, options.weights) for name in options.methods}
    rows: dict[str, list[tuple[float, ...]]] = {name: [] for name in readers}
    for folder in labelled_folders(options.captures)[:: options.every]:
        page = Page.load(folder)
        truth = Labels.load(folder).on(page)
        if not (true := visible_text(truth, page)).strip():
            continue
        for name, read in readers.items():
            wall, cpu = time.perf_counter(), time.process_time()
            text = read(Page(page.screenshot, scale=page.scale), truth)
            spent = time.perf_counter() - wall, time.process_time() - cpu
            rows[name].append((*shingle_score(text, true, 1), *spent))
        print(
            f"{folder.name:32}",
            *(f"{own[-1][2]:.3f} {own[-1][4]:5.1f} s" for own in rows.values()),
            flush=True,
        )
    print(f"{'':10} pages precision recall    F1  seconds  of CPU")
    for name, own in rows.items():
        means = map(statistics.fmean, zip(*own, strict=True))
        print("{:10} {:5} {:9.3f} {:6.3f} {:5.3f} {:8.2f} {:7.2f}".format(name, len(own), *means))


if __name__ == "__main__":
    main()
