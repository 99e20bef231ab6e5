"""Capture a fixed sample of articles that were saved without their CSS, for `main_content.py`.

    python benchmarks/unstyled_articles.py wcxb/dev captures/articles --leave-out withheld-sites.txt

The first folder is the `dev` part of the Web Content Extraction Benchmark (Murrough Foley, CC BY 4.0), whose
main texts a model drafted and people reviewed. Each becomes a capture with `page.html` and `main.txt`.
"""

import argparse
import gzip
import hashlib
import json
from pathlib import Path
from urllib.parse import urlsplit

from rich.progress import track

from pagecut import PagecutError
from pagecut.data.capture.browser import CaptureOptions
from pagecut.data.files import write_atomic
from pagecut.data.inputs import Loader
from pagecut.data.page import CAPTURE_FILE


def articles(folder: Path, left_out: list[str]) -> list[tuple[str, Path, str]]:
    """The site, HTML and main text of one article a site, in the order of the sites' hashes."""
    endings = tuple(f".{site}" for site in left_out)
    found = {}
    for path in sorted((folder / "ground-truth").glob("*.json")):
        record = json.loads(path.read_bytes())
        site = (urlsplit(record.get("url") or "").hostname or "").removeprefix("www.")
        kind = record.get("_internal", {}).get("page_type", {})
        text = record["ground_truth"].get("main_content")
        is_article = (kind.get("primary") if isinstance(kind, dict) else kind) == "article"
        if is_article and site and text and not f".{site}".endswith(endings):
            found.setdefault(site, (site, folder / "html" / f"{path.stem}.html.gz", text))
    return sorted(found.values(), key=lambda article: hashlib.sha256(article[0].encode()).digest())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--leave-out", type=Path, help="a file of sites that the sample may not hold")
    options = parser.parse_args()
    sample = articles(options.folder, options.leave_out.read_text().split() if options.leave_out else [])
    with Loader(CaptureOptions(offline=True, timeout=240)) as loader:
        for site, packed, text in track(sample[: options.count], "Capturing", transient=True):
            folder = options.output / site
            if (folder / CAPTURE_FILE).exists():
                continue
            # The files are UTF-8, whatever their markup declares.
            write_atomic(folder / "page.html", b"\xef\xbb\xbf" + gzip.decompress(packed.read_bytes()))
            write_atomic(folder / "main.txt", text)
            try:
                loader.load(folder / "page.html").save(folder)
            except PagecutError as error:
                print(error)


if __name__ == "__main__":
    main()
