"""Time and memory of the network and decoder, on captured pages that are cut to 1366 x 4000.

python benchmarks/network_time.py captures/modern/dev
"""

import resource
import statistics
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from pagecut import Page
from pagecut.data.page import CAPTURE_FILE
from pagecut.inference.predictor import Predictor

HEIGHT = 4000


def top_of(page: Page) -> Page:
    nodes = page.require_nodes("this benchmark")
    nodes = replace(
        nodes, box=np.minimum(nodes.box, HEIGHT), visible=nodes.visible & (nodes.box[:, 1] < HEIGHT)
    )
    return replace(page, screenshot=page.screenshot[:HEIGHT].copy(), nodes=nodes)


def main() -> None:
    predictor, times = Predictor(), {"with the DOM": [], "screenshot alone": []}
    for file in sorted(Path(sys.argv[1]).rglob(CAPTURE_FILE)):
        if (page := Page.load(file.parent)).height >= HEIGHT:
            page = top_of(page)
            for seconds, given in zip(times.values(), (page, replace(page, nodes=None)), strict=True):
                start = time.perf_counter()
                predictor.segment(given)
                seconds.append(time.perf_counter() - start)
    for name, seconds in times.items():
        print(
            f"{name}: median {statistics.median(seconds):.3f} s, worst {max(seconds):.3f} s of {len(seconds)}"
        )
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
