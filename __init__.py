"""Cut a web page into the blocks that a person sees."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .data.version import __version__ as __version__

if TYPE_CHECKING:
    from . import vips as vips
    from . import webis as webis
    from .batch.exports import export_results as export_results
    from .batch.manifest import Record as Record
    from .batch.segment import segment_batch as segment_batch
    from .compare.changes import Diff as Diff
    from .compare.diffing import diff as diff
    from .compare.search import Lookalikes as Lookalikes
    from .compare.search import similar as similar
    from .data.content.metadata import Metadata as Metadata
    from .data.datasets.webis import to_webis as to_webis
    from .data.errors import PagecutError as PagecutError
    from .data.page import Page as Page
    from .data.segmentation import Block as Block
    from .data.segmentation import Control as Control
    from .data.segmentation import Item as Item
    from .data.segmentation import Locator as Locator
    from .data.segmentation import Region as Region
    from .data.segmentation import Segmentation as Segmentation
    from .evaluation.agreement import agreement as agreement
    from .evaluation.elements import Elements as Elements
    from .evaluation.files import read_segmentations as read_segmentations
    from .evaluation.reshape import fit as fit
    from .evaluation.reshape import flatten as flatten
    from .evaluation.reshape import fuse as fuse
    from .evaluation.run import Evaluation as Evaluation
    from .evaluation.run import evaluate as evaluate
    from .evaluation.scores import Scorer as Scorer
    from .export.formats import Exporter as Exporter
    from .export.formats import render as render
    from .extraction.extractor import Extractor as Extractor
    from .extraction.extractor import extract as extract
    from .extraction.result import Extraction as Extraction
    from .extraction.store import Rules as Rules
    from .inference.segmenter import Segmenter as Segmenter
    from .inference.segmenter import segment as segment
    from .inference.segmenter import segment_async as segment_async

# Names load on first use, so that `pagecut --help` does not pay for numpy or a browser.
_HOMES = {
    "Block": ".data.segmentation",
    "Control": ".data.segmentation",
    "Diff": ".compare.changes",
    "Elements": ".evaluation.elements",
    "Evaluation": ".evaluation.run",
    "Exporter": ".export.formats",
    "Extraction": ".extraction.result",
    "Extractor": ".extraction.extractor",
    "Item": ".data.segmentation",
    "Locator": ".data.segmentation",
    "Lookalikes": ".compare.search",
    "Metadata": ".data.content.metadata",
    "Page": ".data.page",
    "PagecutError": ".data.errors",
    "Record": ".batch.manifest",
    "Region": ".data.segmentation",
    "Rules": ".extraction.store",
    "Scorer": ".evaluation.scores",
    "Segmentation": ".data.segmentation",
    "Segmenter": ".inference.segmenter",
    "agreement": ".evaluation.agreement",
    "diff": ".compare.diffing",
    "evaluate": ".evaluation.run",
    "export_results": ".batch.exports",
    "extract": ".extraction.extractor",
    "fit": ".evaluation.reshape",
    "flatten": ".evaluation.reshape",
    "fuse": ".evaluation.reshape",
    "read_segmentations": ".evaluation.files",
    "render": ".export.formats",
    "segment": ".inference.segmenter",
    "segment_async": ".inference.segmenter",
    "segment_batch": ".batch.segment",
    "similar": ".compare.search",
    "to_webis": ".data.datasets.webis",
}
_MODULES = ("vips", "webis")


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f".{name}", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return ["__version__", *_HOMES, *_MODULES]
