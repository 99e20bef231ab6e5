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
from ..data.parallel import Progress, cores, in_parallel
from .config import Data
from .samples import SAMPLE_VERSION, Sample

_INDEX = "bundle.json"
_log = logging.getLogger(__name__)


class Bundle(BaseModel):
    """The names of the samples, each of which is a file `<name>.npz`."""

    version: Literal[1] = 1
    train: list[str]
    validation: list[str]
    finer: list[str] = []  # those of either list whose blocks are cut as at granularity 0.75

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            return cls.model_validate_json((folder / _INDEX).read_bytes())
        except (OSError, ValidationError) as error:
            cause = first_problem(error)
            raise PagecutError(
                f"{folder}: not a prepared bundle ({cause}); name the pages in data.train"
            ) from error


def readable(folder: Path, names: list[str]) -> dict[Path, tuple[int, int]]:
    """The height and width of the view of each sample that loads. The others are named and skipped."""
    files = {}
    for path in (folder / f"{name}.npz" for name in names):
        try:
            files[path] = Sample.load(path).view.edges.shape
        except PagecutError as error:
            _log.warning("Skipped %s", error)
    if names and not files:
        raise PagecutError(f"{folder}: no sample can be read; remove the bundle and prepare it again")
    return files


def prepare(data: Data, folder: Path, progress: Progress) -> Bundle:
    """Render and reduce every page that `folder` does not hold yet. One that fails is named and skipped."""
    # Only preparing needs these, so a machine that just trains can do without a browser.
    from ..data.datasets.webis import read_folds
    from ..evaluation.files import offline_loader
    from .datasets import Render, renders_of, with_main_texts

    def name_of(item: Render) -> str:
        return f"{re.sub(r'[^A-Za-z0-9-]+', '_', item.name)[:60]}-{item.kind}-{item.digest}-{SAMPLE_VERSION}"

    def store(job: tuple[Render, bool]) -> tuple[str, bool] | None:
        item, validates = job
        name = name_of(item)
        if (folder / f"{name}.npz").exists():
            return name, validates
        try:
            page, truth = item.load()
            if not truth.blocks:
                raise PagecutError("none of its labelled blocks is on the page")
        except PagecutError as error:
            _log.warning("Skipped %s (%s): %s", item.name, item.kind, error)
            return None
        Sample.of(item.site, page, truth).save(folder / f"{name}.npz")
        return name, validates

    with offline_loader() as loader:
        renders = {kind: data.sampled.get(kind, 1) for kind in data.renders}
        training, finer, validation = (
            [item for path in paths for item in renders_of(path, kinds, data.captures, loader)]
            for paths, kinds in (
                (data.train, renders),
                (data.finer, renders),
                (data.validation, {"plain": 1}),
            )
        )
        training += finer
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
        validation = validation or [item for item in training if item.site in held and item.kind == "plain"]
        training += [item for path in data.main_texts for item in with_main_texts(path, data.teacher, loader)]
        jobs = [(item, False) for item in training if item.site not in held]
        jobs += [(item, True) for item in validation]
        done = set(progress(in_parallel(store, jobs, min(cores() + 1, 8)), "Preparing pages", len(jobs)))
    names = sorted(filter(None, done))
    bundle = Bundle(train=[n for n, held in names if not held], validation=[n for n, held in names if held])
    bundle.finer = sorted(set(map(name_of, finer)) & {name for name, _ in names})
    if not bundle.train:
        raise PagecutError("no page is left to train on: each failed, or is of a site that validates")
    write_atomic(folder / _INDEX, bundle.model_dump_json(indent=1))
    return bundle


def _held_out(sites: set[str], share: float) -> set[str]:
    """A fixed choice of about `share` of the sites: at least one, but never all."""
    count = min(max(round(share * len(sites)), share > 0), len(sites) - 1)
    return set(sorted(sites, key=lambda site: (zlib.crc32(site.encode()), site))[:count])
