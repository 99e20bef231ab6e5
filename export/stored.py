"""Stored results, each joined again to the page that it was made from."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..data.errors import PagecutError
from ..data.images import read_image
from ..data.locators import resolve
from ..data.page import CAPTURE_FILE, Page
from ..data.segmentation import BLOCK_ROLES, REGION_ROLES, Segmentation
from ..data.sources.kinds import SUFFIXES
from .names import FORMATS
from .selection import split_names

# Of the other JSON files of an output folder, only outlines have regions. Zeros are those of UTF-16.
_RESULT = re.compile(rb'"regions"\s*:')


def result_files(named: Iterable[str | Path]) -> list[Path]:
    """Each file that is named, and the results in each folder."""
    paths = []
    for path in map(Path, named):
        files = (
            [file for file in sorted(path.glob("*.json")) if _is_result(file)] if path.is_dir() else [path]
        )
        if not files:
            raise PagecutError(f"{path}: this folder holds no JSON result")
        paths += files
    return list(dict.fromkeys(paths))


def _is_result(path: Path) -> bool:
    outline = path.name.endswith(FORMATS["outline"].suffix or "")
    return path.is_file() and not outline and bool(_RESULT.search(path.read_bytes().replace(b"\0", b"")))


class StoredResults:
    """A result's page is looked for in `pages`, and then beside the result."""

    def __init__(self, pages: str | Path | None = None) -> None:
        self._pages = [Path(pages)] if pages else []
        self._captures: dict[Path, dict[str, list[Path]]] = {}
        if pages and not Path(pages).is_dir():
            raise PagecutError(f"{pages}: no such folder of captures")

    def load(self, path: Path, formats: Iterable[str] = ()) -> Segmentation:
        """The result as it stands, corrections included, and with its page if one of `formats` needs it."""
        result = Segmentation.load(path)
        try:
            split_names([one.role for one in result.regions if one.role], REGION_ROLES, "region's role")
            split_names([one.role for one in result.blocks if one.role], BLOCK_ROLES, "block's role")
            if wrong := {block.importance for block in result.blocks} - {None, 1, 2, 3}:
                raise PagecutError(f"a block's importance must be 1, 2 or 3, not {wrong.pop()}")
        except PagecutError as error:
            raise PagecutError(f"{path}: {error}") from None
        if needy := [format for format in formats if FORMATS[format].needs_page]:
            result.page = self._page(path, result, needy[0])
        return result

    def _page(self, path: Path, result: Segmentation, format: str) -> Page:
        cause = "keep it with `segment -f json,capture`, or name its folder with --pages"
        for place in self._places(path, result):
            page = Page.load(place) if place.is_dir() else Page(read_image(place), source=result.source)
            if not (difference := _difference(page, result)):
                return page
            cause = f"{place} is not the one that was segmented: {difference}"
        raise PagecutError(f"{path}: the {format} format needs the page; {cause}")

    def _places(self, path: Path, result: Segmentation) -> Iterator[Path]:
        """By name first, and then by source, as a corrected result may have been saved under any name."""
        folders = [*self._pages, path.parent]
        named = [folder / (path.stem + ending) for folder in folders for ending in (".capture", "")]
        yield from (place for place in (*self._pages, *named) if (place / CAPTURE_FILE).is_file())
        for folder in folders:
            yield from self._by_source(folder).get(result.source, ())
        if SUFFIXES.get((source := Path(result.source)).suffix.lower()) == "image":  # a bare screenshot
            yield from filter(Path.is_file, (*(folder / source.name for folder in self._pages), source))

    def _by_source(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._captures:
            captures = defaultdict(list)
            for header in sorted(folder.glob(f"*/{CAPTURE_FILE}")):
                with suppress(OSError, ValueError, KeyError, TypeError):
                    captures[json.loads(header.read_bytes())["source"]].append(header.parent)
            self._captures[folder] = captures
        return self._captures[folder]


def _difference(page: Page, result: Segmentation) -> str:
    """What shows that `result` was made from another page, or from another capture of it."""
    if (page.width, page.height) != (result.width, result.height):
        return f"it is {page.width} x {page.height}, not {result.width} x {result.height}"
    if page.source != result.source and (Path(page.source).name, page.url) != (
        Path(result.source).name,
        result.url,
    ):
        return f"it is of {page.source}"
    locators = [locator for block in result.blocks for locator in block.nodes]
    if locators and (page.nodes is None or len(resolve(page.nodes, locators)) < len(locators)):
        return "it lacks nodes that the blocks name"
    return ""
