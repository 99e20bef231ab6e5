"""Capture articles and threads that were saved without their CSS, to measure main content and to train on.

    python benchmarks/unstyled_pages.py wcxb/dev unstyled --leave-out withheld-sites.txt --leave-out */dev

The first folder is the `dev` part of the Web Content Extraction Benchmark (Murrough Foley, CC BY 4.0), whose
main texts a model drafted and people reviewed. One page of a site becomes a capture with `page.html`, and
`main.txt` or a thread's `posts.txt`, in `articles`, `threads` or `train`.
"""

import argparse
import gzip
import hashlib
import json
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from rich.progress import track

from pagecut import PagecutError
from pagecut.data.capture.browser import CaptureOptions
from pagecut.data.files import write_atomic
from pagecut.data.inputs import Loader
from pagecut.data.page import CAPTURE_FILE
from pagecut.data.parallel import in_parallel

# For each kind of page: its folder, its text's file, how many are measured, and how many more train.
_KINDS = {"article": ("articles", "main.txt", 60, 260), "forum": ("threads", "posts.txt", 30, 80)}


class Saved(NamedTuple):
    site: str
    kind: str
    html: Path
    text: str


def saved_pages(folder: Path, left_out: list[str]) -> list[Saved]:
    """One page a site, in the order of the sites' hashes."""
    found = {}
    for path in sorted((folder / "ground-truth").glob("*.json")):
        record = json.loads(path.read_bytes())
        site = (urlsplit(record.get("url") or "").hostname or "").removeprefix("www.")
        kind = record.get("_internal", {}).get("page_type", {})
        kind, text = (
            kind.get("primary") if isinstance(kind, dict) else kind,
            record["ground_truth"].get("main_content"),
        )
        if kind in _KINDS and site and text and not any(f".{name}" in f".{site}" for name in left_out):
            found.setdefault(site, Saved(site, kind, folder / "html" / f"{path.stem}.html.gz", text))
    return sorted(found.values(), key=lambda page: hashlib.sha256(page.site.encode()).digest())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument(
        "--leave-out", type=Path, nargs="+", action="extend", default=[], help="a file or a folder of sites"
    )
    options = parser.parse_args()
    left_out = [
        site
        for at in options.leave_out
        for site in ([p.name for p in at.iterdir()] if at.is_dir() else at.read_text().split())
    ]
    pages, jobs = saved_pages(options.folder, left_out), []
    for kind, (name, _, measured, trained) in _KINDS.items():
        some = [page for page in pages if page.kind == kind][: measured + trained]
        jobs += [(page, name if index < measured else "train") for index, page in enumerate(some)]

    def capture(job: tuple[Saved, str]) -> None:
        page, folder = job[0], options.output / job[1] / job[0].site
        if not (folder / CAPTURE_FILE).exists():
            # The files are UTF-8, whatever their markup declares.
            write_atomic(folder / "page.html", b"\xef\xbb\xbf" + gzip.decompress(page.html.read_bytes()))
            write_atomic(folder / _KINDS[page.kind][1], page.text)
            try:
                loader.load(folder / "page.html").save(folder)
            except PagecutError as error:
                print(error)

    jobs.sort(key=lambda job: (job[1] != "train", job[0].kind != "forum"))
    with Loader(CaptureOptions(offline=True, picture=False, timeout=240)) as loader:
        list(track(in_parallel(capture, jobs, 2), "Capturing", len(jobs), transient=True))


if __name__ == "__main__":
    main()
