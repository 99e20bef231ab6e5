"""Time the scoring of all five kinds of element on a Webis page, from its files to the scores.

python benchmarks/scoring_time.py ../shared/data/webis/000000
"""

import sys
import time
from pathlib import Path
from statistics import median

from pagecut.evaluation.elements import KINDS, Elements
from pagecut.evaluation.files import Stored
from pagecut.evaluation.scores import Scorer


def main(folder: Path) -> None:
    times = []
    for name in Stored.read(folder / "fitted-annotations.json").segmentations:
        wall, cpu = time.perf_counter(), time.process_time()
        truth = Stored.read(folder / "ground-truth.json").first
        scorer = Scorer(Elements.of_webis(folder, truth.width, truth.height), truth, KINDS, tolerance=0)
        scorer.score(Stored.read(folder / "fitted-annotations.json", name).first)
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    for clock, seconds in zip(("wall", "CPU"), zip(*times, strict=True), strict=True):
        print(f"{clock}: median {median(seconds):.3f} s, slowest {max(seconds):.3f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
