"""The labelled pages of any kind of data set, one by one."""

import re
from collections.abc import Callable, Iterator, Mapping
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
from ..evaluation.screenshots import bare
from ..evaluation.truth import Truth, find_truths
from ..export.stored import StoredResults
from ..inference.predictor import Predictor
from .main_text import ARTICLE_FILE, THREAD_FILE, corrected
from .renders import as_taken, is_sampled, render_options

_RESULT = re.compile(rb'(?=.*"schema"\s*:)(?=.*"regions"\s*:)(?=.*"polygon"\s*:)', re.DOTALL)
_UPLOADED = re.compile(r"^[0-9a-f]{8}(-|__)")  # what Label Studio puts before the name of its copy


@dataclass(frozen=True)
class Render:
    name: str
    site: str  # a site's pages are never on both sides of a split
    kind: str  # of render
    digest: str  # of all that the page and its labels are made from
    load: Callable[[], tuple[Page, Segmentation]]


def renders_of(
    path: Path, renders: Mapping[str, float], captures: Path | None, loader: Loader
) -> Iterator[Render]:
    """`path` holds labelled pages, Webis pages or corrected results, or is a COCO or Label Studio file.

    `renders` gives the share of saved pages that get each kind of render.
    """
    if results := _results_in(path):
        yield from _corrected_results(results, captures)
        return
    if path.is_file():
        yield from _annotated_images(path, captures, loader)
        return
    for truth in find_truths(path):
        digest = _digest_of(truth.folder)
        if truth.is_labelled:
            yield from _renders(truth, digest, renders, loader)
        else:
            yield Render(truth.name, truth.name, "plain", digest, partial(_webis_page, truth, loader))


def _renders(truth: Truth, digest: str, renders: Mapping[str, float], loader: Loader) -> Iterator[Render]:
    try:
        labels = Labels.load(truth.folder)
        site = labels.site or _site(labels.url, truth.folder.name)
    except PagecutError:
        site = truth.folder.name  # loading the page will name the fault
    is_capture = (truth.folder / CAPTURE_FILE).exists()
    for render, share in ({"plain": 1} if is_capture else renders).items():
        if is_sampled(render, truth.folder.name, share):
            yield Render(truth.name, site, render, digest, partial(_render, truth.folder, render, loader))


def _render(folder: Path, render: str, loader: Loader) -> tuple[Page, Segmentation]:
    labels = Labels.load(folder)
    page = loader.load(folder, render_options(render, folder.name, labels.width))
    page = as_taken(page, render, folder.name)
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
        name = _UPLOADED.sub("", place.stem).removesuffix(".screenshot")
        if captures:
            shape, kept = page.screenshot.shape, captures / f"{name}.capture"
            place = kept if kept.is_dir() else captures / name
            if (page := Page.load(place)).screenshot.shape != shape:
                raise PagecutError(f"{place}: this capture is of another size than the annotated image")
        digest = digest_of([page.screenshot.tobytes(), truth.to_json(), bytes(page.nodes is None)])
        yield Render(name, _site(page.url, name), "plain", digest, partial(load, place, truth))


def with_main_texts(path: Path, weights: str | None, loader: Loader) -> Iterator[Render]:
    """The pages under `path` whose folders hold their main text. `weights` find their other blocks."""
    predictor = Predictor(weights)

    def load(file: Path) -> tuple[Page, Segmentation]:
        page = loader.load(
            file.parent if (file.parent / CAPTURE_FILE).exists() else file.with_name("page.html")
        )
        return page, corrected(predictor.segment(page), file.read_text("utf-8-sig"), file.name == THREAD_FILE)

    if not (files := sorted(file for name in (ARTICLE_FILE, THREAD_FILE) for file in path.rglob(name))):
        raise PagecutError(f"{path}: holds no {ARTICLE_FILE} or {THREAD_FILE}")
    for file in files:
        yield Render(file.parent.name, file.parent.name, "text", _digest_of(file.parent), partial(load, file))


def _digest_of(folder: Path) -> str:
    return digest_of(file.read_bytes() for file in sorted(folder.iterdir()) if file.is_file())


def _results_in(path: Path) -> list[Path]:
    """pagecut's own results, which the viewer lets a user correct."""
    files = sorted(path.glob("*.json")) if path.is_dir() else filter(Path.is_file, [path])
    return [file for file in files if _RESULT.match(file.read_bytes())]


def _corrected_results(files: list[Path], captures: Path | None) -> Iterator[Render]:
    stored = StoredResults(captures)

    def load(file: Path) -> tuple[Page, Segmentation]:
        truth = stored.load(file, ["capture"])
        assert truth.page
        return bare(truth.page) if truth.page.nodes is None else truth.page, truth

    for file in files:
        site = _site(stored.load(file).url, file.stem)
        yield Render(file.stem, site, "plain", digest_of([file.read_bytes()]), partial(load, file))


def _site(url: str, fallback: str) -> str:
    return (urlsplit(url).hostname or fallback).removeprefix("www.")
