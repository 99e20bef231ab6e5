"""The sizes of the chunks of labelled captures, whether they hold all the words, and what they cost.

    python benchmarks/chunks.py captures/modern/dev captures/varied/dev [--chunk-size 2000]

The blocks are the labelled ones, so no network runs. Main content is what has importance 3.
"""

import argparse
import json
import re
import statistics
import time
from collections import Counter
from pathlib import Path

from pagecut import Page, render
from pagecut.data.datasets.labels import Labels, labelled_folders


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("captures", type=Path, nargs="+")
    parser.add_argument("--chunk-size", type=int, default=2000)
    options = parser.parse_args()
    chunks, seconds, lost = [], [], 0
    for folder in (folder for root in options.captures for folder in labelled_folders(root)):
        page = Labels.load(folder).on(Page.load(folder))
        start = time.process_time()
        lines = str(render(page, "chunks", chunk_size=options.chunk_size)).splitlines()
        seconds.append(time.process_time() - start)
        chunks += (own := [json.loads(line) for line in lines])
        texts = (render(page, "text", min_importance=1), "".join(chunk["text"] for chunk in own))
        whole, kept = (Counter(re.findall(r"\w", str(text))) for text in texts)
        lost += (whole - kept).total()
    main_content = [len(chunk["text"]) for chunk in chunks if chunk["importance"] == 3]
    sizes = [max(len(chunk["text"]), len(chunk["markdown"])) for chunk in chunks]
    print(f"{len(chunks)} chunks of {len(seconds)} pages, median {1000 * statistics.median(seconds):.0f} ms")
    print(f"over the size: {sum(size > options.chunk_size for size in sizes)}")
    print(f"empty: {sum(not chunk['text'].strip() for chunk in chunks)}, letters lost: {lost}")
    print(
        f"main content: {len(main_content)} chunks, median {statistics.median(main_content):.0f} characters"
    )
    print(f"of those, under 50 characters: {statistics.fmean(size < 50 for size in main_content):.1%}")


if __name__ == "__main__":
    main()
