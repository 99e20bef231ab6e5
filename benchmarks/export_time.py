"""The time that each format adds to a page.

    python benchmarks/export_time.py captures/modern/dev

The folder holds captures with their `labels.json`. Each page is written once in each format, from its labels.
"""

import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from pagecut import Page
from pagecut.data.datasets.labels import Labels, labelled_folders
from pagecut.export.formats import Exporter
from pagecut.export.names import FORMAT_NAMES
from pagecut.inference.insides import fill_blocks


def main() -> None:
    times: dict[str, list[float]] = {format: [] for format in FORMAT_NAMES}
    with tempfile.TemporaryDirectory() as output:
        for folder in labelled_folders(Path(sys.argv[1])):
            page = Page.load(folder)
            segmentation = fill_blocks(page, Labels.load(folder).on(page))
            for format, taken in times.items():
                page.nodes = replace(page.nodes)  # or what an earlier format has worked out would be free
                start = time.process_time()
                Exporter(output, format).write("page", segmentation)
                taken.append(1000 * (time.process_time() - start))
    print(f"CPU ms a page, over {len(times['json'])} pages\n{'':16} median   90th   first (with imports)")
    for format, taken in times.items():
        tail = statistics.quantiles(taken, n=10)[-1]
        print(f"{format:16} {statistics.median(taken):6.0f} {tail:6.0f} {taken[0]:7.0f}")


if __name__ == "__main__":
    main()
