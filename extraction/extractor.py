"""The public way to extract: by a stored rule where one holds, else by the network, which then teaches."""

import os
import threading
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from w3lib.encoding import html_to_unicode

from ..data.capture.options import CaptureKeywords, CaptureOptions
from ..data.content.document import Document
from ..data.errors import PagecutError, split_keywords
from ..data.segmentation import Segmentation
from ..data.sources.addresses import host_of
from ..data.sources.pages import Arrival, Named, Pages
from ..data.sources.raw import RawPage, about, site_named
from ..export.selection import checked_chunk_size
from .apply import Cut, has_template
from .content import MainContent
from .learn import learn, peers_of
from .result import Extraction
from .rule import Style
from .sample import SiteSample
from .store import Rules
from .styles import own_styles, styles_in
from .teasers import is_product_page

if TYPE_CHECKING:
    from ..inference.segmenter import Segmenter

_parse_sample = lru_cache(64)(SiteSample.model_validate_json)


class ExtractorKeywords(CaptureKeywords, total=False):
    site: str | None
    weights: str | Path | None
    device: str
    chunk_size: int | None


class Extractor:
    """Extracts page after page. The browser and the model start only when a page needs them.

    `site` files every page under one name. Other keywords are the fields of `CaptureOptions`.
    """

    def __init__(
        self,
        rules: str | Path | None = None,
        *,
        site: str | None = None,
        weights: str | Path | None = None,
        device: str = "cpu",
        chunk_size: int | None = None,
        **capture: Unpack[CaptureKeywords],
    ) -> None:
        split_keywords(capture, ExtractorKeywords)
        self.options = CaptureOptions(**{"picture": False, "sheets": True, **capture})
        self._site = None if site is None else site_named(site)
        self._weights, self._device = weights, device
        self._chunk_size = checked_chunk_size(chunk_size)
        self.rules = Rules(rules)
        # What decides a result, beside the options of capture.
        self.settings = f"{self.rules.path.resolve()} {self._site} {weights} {self._chunk_size}"
        self.pages = Pages(self.options)
        self._segmenter: Segmenter | None = None
        self._starting = threading.Lock()
        self._folders: dict[Path, str] = {}

    def extract(self, source: Named) -> Extraction:
        """One URL or saved page, or a page's HTML as bytes. A failure is raised."""
        arrivals = self.pages.read([source])
        first = next(arrivals)
        if next(arrivals, None):
            raise PagecutError(f"{source!s}: holds several pages; use extract_all")
        (result,) = self.extract_raw([first])
        if result.error:
            raise PagecutError(result.error)
        return result

    def extract_all(self, sources: Named | Iterable[Named]) -> Iterator[Extraction]:
        """The pages of URLs, saved pages, WARC files, folders and lists. One that fails has an `error`."""
        single = isinstance(sources, str | bytes | os.PathLike)
        return self.extract_raw(self.pages.read([sources] if single else sources))

    def extract_raw(self, arrivals: Iterable[Arrival]) -> Iterator[Extraction]:
        return map(self._extract, arrivals)

    def segment(self, page: RawPage) -> Segmentation:
        """Render and segment a page: the network path's only use of the browser and the model."""
        segmenter = self._warm()
        return segmenter.segment(segmenter.loader.load(page, self.options))

    def _warm(self) -> "Segmenter":
        from ..inference.segmenter import Segmenter

        with self._starting:
            self._segmenter = self._segmenter or Segmenter(weights=self._weights, device=self._device)
            return self._segmenter

    def _extract(self, arrival: Arrival) -> Extraction:
        result, page = Extraction(arrival.source, arrival.name, chunk_size=self._chunk_size), arrival.page
        try:
            with about(arrival.source):
                if isinstance(page, PagecutError):
                    raise page
                document = Document(html_to_unicode(page.content_type, page.html)[1], page.base)
                result.url, result.title = page.url, document.title
                result.site = self._site_of(page, document)
                own = own_styles(document, self.options.width)
                if page.obstacle or not self._by_rule(result, document, own):
                    result.reason = page.obstacle or result.reason
                    self._by_network(result, page, document, own)
                return result
        except PagecutError as error:
            return Extraction(result.source, result.name, result.url, site=result.site, error=str(error))

    def _by_rule(self, result: Extraction, document: Document, own: set[Style]) -> bool:
        templates, failures = self.rules.templates(result.site), []
        for template in templates:
            if not has_template(template.rule, document):
                continue
            cut = Cut(template.rule, document, own)
            if failure := cut.failed_check():
                failures.append(f"rule {template.id}: {failure}")
                if template.by_hand:
                    result.warnings.append(f"hand-written {failures[-1]}")
                continue
            result.path, result.rule, result.content = "rule", template.id, MainContent.of(cut)
            return True
        result.reason = "; ".join(failures) or ("unknown template" if templates else "no rule yet")
        return False

    def _by_network(self, result: Extraction, page: RawPage, document: Document, own: set[Style]) -> None:
        segmentation = self.segment(page)
        result.path, result.title = "network", segmentation.title
        result.url = result.url or segmentation.url
        result.warnings += segmentation.warnings
        result.content = content = MainContent.chosen_in(segmentation, is_product_page(document))
        if page.obstacle or not result.text:
            return
        sheets = segmentation.page.sheets if segmentation.page else []
        linked = set[Style]().union(*(styles_in(css, self.options.width) for css in sheets))
        sample, stored = SiteSample.of(document, content, own, linked), self._samples(result.site)
        copies = [number for number, other in stored.items() if sample.is_copy_of(other)]
        number = self.rules.add_sample(result.site, sample.model_dump_json().encode(), copies)
        for peers in peers_of(sample, stored):
            if learned := learn(peers, sample, document, own, result.text):
                self.rules.save_learned(result.site, learned.rule, learned.score, [*learned.samples, number])
                break

    def _samples(self, site: str) -> dict[int, SiteSample]:
        return {number: _parse_sample(stored) for number, stored in self.rules.samples(site).items()}

    def _site_of(self, page: RawPage, document: Document) -> str:
        site = self._site or host_of(page.url) or host_of(document.attribute('link[rel="canonical"]', "href"))
        if site or not page.folder:
            return site or "local"
        if page.folder not in self._folders:
            known = self.rules.sites()
            above = (str(folder) for folder in (page.folder, *page.folder.parents) if str(folder) in known)
            self._folders[page.folder] = next(above, str(page.folder))
        return self._folders[page.folder]

    def close(self) -> None:
        self.pages.close()
        if self._segmenter:
            self._segmenter.close()
        self.rules.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def extract(
    source: Named, rules: str | Path | None = None, **options: Unpack[ExtractorKeywords]
) -> Extraction:
    """The main content of one page. The options are those of `Extractor`."""
    with Extractor(rules, **options) as extractor:
        return extractor.extract(source)
