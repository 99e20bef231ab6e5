"""The labelled pages of any kind of data set, one by one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from ..data.datasets.coco import read_coco
from ..data.datasets.label_studio import read_label_studio
from ..data.datasets.labels import Labels
from ..data.errors import PagecutError
from ..data.files import digest as digest_of
from ..data.inputs import Loader
from ..data.page import CAPTURE_FILE, Page
from ..data.segmentation import Segmentation
from ..evaluation.truth import Truth, find_truths
from .renders import render_options


@dataclass(frozen=True)
class Render:
    name: str
    site: str  # a site's pages are never on both sides of a split
    kind: str  # of render
    digest: str  # of all that the page and its labels are made from
    load: Callable[[], tuple[Page, Segmentation]]


def renders_of(path: Path, renders: Sequence[str], captures: Path | None, loader: Loader) -> Iterator[Render]:
    """`path` is a folder of labelled pages or Webis pages, a COCO file, or Label Studio's JSON export."""
    if path.is_file():
        yield from _annotated_images(path, captures, loader)
        return
    for truth in find_truths(path):
        digest = digest_of(file.read_bytes() for file in sorted(truth.folder.iterdir()) if file.is_file())
        if truth.is_labelled:
            yield from _renders(truth, digest, renders, loader)
        else:
            yield Render(truth.name, truth.name, "plain", digest, partial(_webis_page, truth, loader))


def _renders(truth: Truth, digest: str, renders: Sequence[str], loader: Loader) -> Iterator[Render]:
    try:
        site = _site(Labels.load(truth.folder).url, truth.folder.name)
    except PagecutError:
        site = truth.folder.name  # loading the page will name the fault
    is_capture = (truth.folder / CAPTURE_FILE).exists()
    for render in ["plain"] if is_capture else renders:
        yield Render(truth.name, site, render, digest, partial(_render, truth.folder, render, loader))


def _render(folder: Path, render: str, loader: Loader) -> tuple[Page, Segmentation]:
    labels = Labels.load(folder)
    page = loader.load(folder, render_options(render, folder.name, labels.width))
    return page, labels.on(page)


def _webis_page(truth: Truth, loader: Loader) -> tuple[Page, Segmentation]:
    example = truth.load(loader)
    return example.page(), example.truth


def _annotated_images(path: Path, captures: Path | None, loader: Loader) -> Iterator[Render]:
    def load(place: Path, truth: Segmentation) -> tuple[Page, Segmentation]:
        return loader.load(place), truth

    read = read_label_studio if path.read_bytes().lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"[" else read_coco
    for page, truth in read(path):
        place, truth.page = Path(page.source), None  # a large data set's pictures do not fit in memory
        name = place.stem.removesuffix(".screenshot")
        if captures:
            place, shape = captures / name, page.screenshot.shape
            if (page := Page.load(place)).screenshot.shape != shape:
                raise PagecutError(f"{place}: this capture is of another size than the annotated image")
        digest = digest_of([page.screenshot.tobytes(), truth.to_json(), bytes(page.nodes is None)])
        yield Render(name, _site(page.url, name), "plain", digest, partial(load, place, truth))


def _site(url: str, fallback: str) -> str:
    return (urlsplit(url).hostname or fallback).removeprefix("www.")
