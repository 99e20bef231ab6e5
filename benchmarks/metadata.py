"""How often the metadata is right, with trafilatura beside it, on trafilatura's own annotated pages.

    python benchmarks/metadata.py trafilatura/tests --half test --without withheld-sites.txt

Needs `pip install trafilatura` and a checkout of github.com/adbar/trafilatura. The sites are split in two by
a hash of their names: `dev` is for working on the reader, and `test` for reporting. Both tools get the HTML
alone. An author is right if the names are the same, whatever their case, order and separators; a description
if its words are; a canonical address if it is the one that the page was fetched from, but for the scheme,
"www." and a last slash. "Stated" counts the pages for which the annotators give a value, and "all" adds those
where they found none, and where giving one is wrong. The pages have no annotated language.
"""

import argparse
import json
import re
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from urllib.parse import unquote

from w3lib.encoding import html_to_unicode

from pagecut.data.content.document import Document
from pagecut.data.content.metadata import read_metadata
from pagecut.data.sources.addresses import host_of

Values = dict[str, str]


def names(authors: str) -> object:
    return {" ".join(name.split()) for name in re.split(r"[;,&]| (?:and|und|et|y) ", authors.lower())} - {""}


KEYS: dict[str, Callable[[str], object]] = {
    "author": names,
    "published": str.strip,
    "description": lambda text: re.findall(r"\w+", text.lower()),
    "canonical": lambda url: re.sub(r"^https?://(www\.)?|/?(#.*)?$", "", unquote(url).lower()),
}


def pages(tests: Path, half: str, without: set[str]) -> Iterator[tuple[Path, Values]]:
    for url, page in json.loads((tests / "evaldata.json").read_bytes()).items():
        site = host_of(re.sub(r"^https?://web\.archive\.org/web/\w+/", "", url)) or page["file"]
        if any(f".{name}." in f".{site}." or page["file"].startswith(name) for name in without):
            continue
        if ("dev", "test")[zlib.crc32(".".join(site.split(".")[-2:]).encode()) % 2] != half:
            continue
        truth = page | {"published": page.get("date"), "canonical": url if host_of(url) else None}
        stated = {key: truth[key] for key in KEYS if truth.get(key) is not None}
        path = next(path for folder in ("eval", "cache") if (path := tests / folder / page["file"]).exists())
        yield path, {key: "; ".join(one) if isinstance(one, list) else one for key, one in stated.items()}


def ours(html: bytes) -> Values:
    return read_metadata(Document(html_to_unicode(None, html)[1])).model_dump()


def theirs(html: bytes) -> Values:
    found = import_module("trafilatura").extract_metadata(html)
    values = (found.author, found.date, found.description, found.url)
    return {key: value or "" for key, value in zip(KEYS, values, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tests", type=Path, help="the folder tests/ of trafilatura")
    parser.add_argument("--half", choices=("dev", "test"), default="test")
    parser.add_argument("--without", type=Path, help="a file of sites to leave out, one a line")
    options = parser.parse_args()
    without = set(options.without.read_text().split()) if options.without else set()
    found = list(pages(options.tests, options.half, without))
    columns = [(key, scope) for key in KEYS for scope in ("stated", "all")]
    print(f"{len(found)} pages", *(f"{key}, {scope}" for key, scope in columns), "ms a page", sep=" | ")
    for name, read in (("pagecut", ours), ("trafilatura", theirs)):
        right, total, start = Counter(), Counter(), time.process_time()
        for path, truth in found:
            values = read(path.read_bytes())
            for key, value in truth.items():
                for scope in ("stated", "all") if value.strip() else ("all",):
                    total[key, scope] += 1
                    right[key, scope] += KEYS[key](values[key]) == KEYS[key](value)
        spent = 1000 * (time.process_time() - start) / len(found)
        print(name, *(f"{right[column]}/{total[column]}" for column in columns), f"{spent:.1f}", sep=" | ")


if __name__ == "__main__":
    main()
