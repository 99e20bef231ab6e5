"""The time of one `similar` search in a folder of 100,000 pages that has been read before.

    python benchmarks/similar_speed.py SCREENSHOTS [--pages 100000]

The pages are empty files. Their stored fingerprints are those of the PNG files in SCREENSHOTS, over and over,
and for `--by content` those of made-up texts.
"""

import argparse
import os
import time
from contextlib import closing
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from pagecut import Segmenter, similar
from pagecut.compare.index import Index, Place, stamp_of
from pagecut.compare.look import Look
from pagecut.compare.wording import Wording, fingerprint_of
from pagecut.data.capture.browser import CaptureOptions


def timed(name: str, work) -> None:  # noqa: ANN001
    times = []
    for _ in range(3):
        start = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    print(f"{name}: {min(times)[0]:.2f} s, {min(cpu for _, cpu in times):.2f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("screenshots", type=Path)
    parser.add_argument("--pages", type=int, default=100_000)
    arguments = parser.parse_args()
    shots = sorted(arguments.screenshots.glob("*.png"))[:50]
    look, wording = Look(CaptureOptions()), Wording(Segmenter())
    samples = {
        look: [look.fingerprints(shot, query=False)[0] for shot in shots],
        wording: [
            fingerprint_of(" ".join(map(str, range(start, start + 500)))) for start in range(0, 5000, 100)
        ],
    }
    with TemporaryDirectory() as name:
        folder, pages = Path(name), [f"{number}.png" for number in range(arguments.pages)]
        for page in pages:
            os.close(os.open(folder / page, os.O_CREAT))
        stamps = [stamp_of(folder / page) for page in pages]
        for likeness, fingerprints in samples.items():
            with closing(Index(folder, likeness)) as index:
                index.store(zip((Place(page, "", "1") for page in pages), stamps, cycle(fingerprints)))
                index.mark_read(stamp_of(folder))

            def search(likeness=likeness, query=fingerprints[:1]) -> None:  # noqa: ANN001
                with closing(Index(folder, likeness)) as index:
                    assert index.nearest(query, 5)[0][1] > 0.99

            timed(f"by {likeness.name}: opening the index and searching it", search)
        timed("looking whether any file has changed", lambda: stamp_of(folder))
        timed("the whole call by look, with the query's fingerprint", lambda: similar(shots[0], folder))


if __name__ == "__main__":
    main()
