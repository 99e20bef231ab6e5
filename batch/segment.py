"""Segmenting many inputs into a folder."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..data.errors import PagecutError, first_problem
from ..data.parallel import Progress, cores, no_progress
from ..data.sources.listing import expand
from ..export.formats import Exporter, Names
from ..inference.segmenter import Segmenter, needs_browser
from .job import Task, run
from .manifest import Manifest, Record
from .schedule import hosts_in_turn, on_threads
from .tables import table_writer

Inputs = str | Path | Iterable[str | Path]  # what the command takes: pages, folders, and lists of them


def segment_batch(
    inputs: Inputs,
    output: str | Path,
    formats: Names = "json",
    *,
    roles: Names | None = None,
    min_importance: int | None = None,
    table: str | None = None,
    workers: int | None = None,
    per_host: int = 2,
    reuse: bool = False,
    ray: str | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> list[Record]:
    """Segment `inputs` into the folder `output` as `pagecut segment -o` does, and give each page's record.

    A bad page fails alone; only a file that cannot be written ends the run, and the same call resumes it.
    Other keywords are those of `Segmenter`.
    """
    if per_host < 1 or (workers is not None and workers < 1):
        raise PagecutError("workers and per host must be at least 1")
    if ray and options.get("device", "cpu") != "cpu":
        raise PagecutError("--ray works on the cluster's CPUs, so it takes no --device")
    started = time.time()
    exporter = Exporter(output, formats, roles, min_importance)
    write_table = table_writer(table or "jsonl") if table or ray else None
    if write_table:  # a table is made of the JSON files
        exporter = Exporter(output, ("json", *exporter.formats), exporter.filter.roles, min_importance)
    manifest = Manifest(exporter.folder)
    names = [os.fspath(name) for name in ([inputs] if isinstance(inputs, str | Path) else inputs)]
    items = expand(names, exporter.wrote)  # a folder of inputs may hold a run's overlays and viewers
    warm = not ray and not manifest.records and any(needs_browser(item.source) for item in items[:100])

    with Segmenter(**{"warm": warm, **options}) as segmenter:
        fingerprint = segmenter.fingerprint
        settings = (
            f"{fingerprint} {sorted(exporter.formats)} {sorted(exporter.filter.roles)} {min_importance}"
        )
        tasks = [Task.of(item, settings) for item in progress(items, "Checking", len(items))]
        todo = hosts_in_turn([task for task in tasks if not manifest.keep(task.item.name, task.key, reuse)])
        with _writing(manifest.path):
            manifest.rewrite(manifest.records.values())
        if ray and todo:
            from .cluster import on_cluster

            outcomes = on_cluster(ray, todo, options, fingerprint, exporter, workers, per_host)
        else:  # while one worker waits for the browser, another runs the network
            workers = workers or min(cores() + 1, 8)
            outcomes = on_threads(lambda task: run(task, segmenter, exporter), todo, workers, per_host)
        with closing(outcomes):
            for outcome in progress(outcomes, "Segmenting", len(todo)):
                if outcome.record.status != "failed":
                    exporter.save(outcome.record.name, outcome.files)
                with _writing(manifest.path):
                    manifest.add(outcome.record)

    records = [manifest.records[item.name] for item in items]
    with _writing(exporter.folder):
        _sweep(exporter.folder, records, started)
        if good := [record for record in records if record.status != "failed"]:
            exporter.finish(record.name for record in good)
            if write_table:
                write_table(exporter.folder, good)
        for task, record in zip(tasks, records, strict=True):
            record.expired = record.status != "failed" and not task.frozen
        manifest.rewrite(records)
    return records


def _sweep(folder: Path, records: list[Record], before: float) -> None:
    """Remove the files that a killed run was in the middle of writing."""
    for place in {folder, *((folder / file).parent for record in records for file in record.files)}:
        for path in place.glob(f".{'[0-9a-f]' * 32}.partial"):
            with suppress(FileNotFoundError):  # another run is at work here
                if path.stat().st_mtime < before:
                    path.unlink()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PagecutError(f"{path}: cannot write ({first_problem(error)})") from error
