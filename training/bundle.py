"""The prepared data: a folder from which training runs with no browser and no network."""

import logging
import re
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from ..data.errors import PagecutError, first_problem
from ..data.files import write_atomic
from ..data.page import Page
from ..data.parallel import Progress, cores, in_parallel
from ..data.segmentation import Segmentation
from .config import Data
from .samples import SAMPLE_VERSION, Sample

_INDEX, _TRUTH = "bundle.json", "truth.json"
_log = logging.getLogger(__name__)


class Bundle(BaseModel):
    """`<name>.npz` is a sample. A validation page also has a folder `<name>`: its capture and truth."""

    version: Literal[1] = 1
    train: list[str]
    validation: list[str]

    def pages(self, folder: Path) -> list[Path]:
        """The folders of the validation pages."""
        return [folder / name for name in self.validation]

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            return cls.model_validate_json((folder / _INDEX).read_bytes())
        except (OSError, ValidationError) as error:
            cause = first_problem(error)
            raise PagecutError(
                f"{folder}: not a prepared bundle ({cause}); name the pages in data.train"
            ) from error


def validation_page(folder: Path) -> tuple[Page, Segmentation]:
    return Page.load(folder), Segmentation.load(folder / _TRUTH)


def prepare(data: Data, folder: Path, progress: Progress) -> Bundle:
    """Render and reduce every page that `folder` does not hold yet. One that fails is named and skipped."""
    # Only preparing needs these, so a machine that just trains can do without a browser.
    from ..data.datasets.webis import read_folds
    from ..evaluation.files import offline_loader
    from .datasets import Item, items

    def store(job: tuple[Item, bool]) -> tuple[str, bool] | None:
        item, validates = job
        name = (
            f"{re.sub(r'[^A-Za-z0-9-]+', '_', item.name)[:60]}-{item.render}-{item.digest}-{SAMPLE_VERSION}"
        )
        if (folder / f"{name}.npz").exists() and (not validates or (folder / name / _TRUTH).exists()):
            return name, validates
        try:
            page, truth = item.load()
            if not truth.blocks:
                raise PagecutError("none of its labelled blocks is on the page")
        except PagecutError as error:
            _log.warning("Skipped %s (%s): %s", item.name, item.render, error)
            return None
        if validates:
            page.save(folder / name)
            write_atomic(folder / name / _TRUTH, truth.to_json())
        Sample.of(item.site, page, truth).save(folder / f"{name}.npz")
        return name, validates

    with offline_loader() as loader:
        training = [item for path in data.train for item in items(path, data.renders, data.captures, loader)]
        validation = [
            item for path in data.validation for item in items(path, ["plain"], data.captures, loader)
        ]
        if len({item.site for item in training + validation}) == 1:  # one site can only be split by page
            training, validation = (
                [replace(i, site=i.name) for i in part] for part in (training, validation)
            )
        if data.folds:
            folds = read_folds(data.folds)
            training = [item for item in training if item.name in folds]
            held = {item.site for item in training if folds[item.name] == data.fold}
        elif validation:
            held = {item.site for item in validation}
        else:
            held = _held_out({item.site for item in training}, data.holdout)
        validation = validation or [item for item in training if item.site in held and item.render == "plain"]
        jobs = [(item, False) for item in training if item.site not in held]
        jobs += [(item, True) for item in validation]
        done = set(progress(in_parallel(store, jobs, min(cores() + 1, 8)), "Preparing pages", len(jobs)))
    names = sorted(filter(None, done))
    bundle = Bundle(train=[n for n, held in names if not held], validation=[n for n, held in names if held])
    if not bundle.train:
        raise PagecutError("no page is left to train on: each failed, or is of a site that validates")
    write_atomic(folder / _INDEX, bundle.model_dump_json(indent=1))
    return bundle


def _held_out(sites: set[str], share: float) -> set[str]:
    """A fixed choice of about `share` of the sites: at least one, but never all."""
    count = min(max(round(share * len(sites)), share > 0), len(sites) - 1)
    return set(sorted(sites, key=lambda site: (zlib.crc32(site.encode()), site))[:count])
