"""Segmenting many inputs into a folder."""

import os
import threading
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..data.errors import PagecutError, first_problem
from ..data.listing import Input, expand
from ..data.parallel import Progress, cores, in_parallel, no_progress
from ..export.formats import Exporter, Names
from .job import Outcome, Task, run
from .manifest import Manifest, Record
from .segmenter import Segmenter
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
    exporter = Exporter(output, formats, roles, min_importance)
    write_table = table_writer(table or "jsonl") if table or ray else None
    if write_table:  # a table is made of the JSON files
        exporter = Exporter(output, ("json", *exporter.formats), roles, min_importance)
    manifest = Manifest(exporter.folder)
    items = _pages(inputs, exporter, manifest)

    with Segmenter(**options) as segmenter, _writing(exporter.folder):
        settings = f"{segmenter.fingerprint} {sorted(exporter.formats)} {vars(exporter.filter)}"
        tasks, todo = [], []
        for item in progress(items, "Checking", len(items)):
            tasks.append(task := Task.of(item, settings))
            record = manifest.finished(item.name, task.key)
            if record and (reuse or not record.expired):
                record.reused, record.expired = True, False
            else:
                todo.append(task)
        manifest.rewrite(manifest.records.values())
        todo = _hosts_in_turn(todo)
        if ray and todo:
            from .cluster import on_cluster

            outcomes = on_cluster(ray, todo, options, segmenter.fingerprint, exporter, workers, per_host)
        else:
            outcomes = _on_threads(todo, segmenter, exporter, workers or min(cores() + 1, 8), per_host)
        with closing(outcomes):
            for outcome in progress(outcomes, "Segmenting", len(todo)):
                exporter.save(outcome.files)
                manifest.add(outcome.record)

        records = [manifest.records[item.name] for item in items]
        if good := [record for record in records if record.status != "failed"]:
            exporter.finish(record.name for record in good)
            if write_table:
                write_table(exporter.folder, good)
        for task, record in zip(tasks, records, strict=True):
            record.expired = record.status != "failed" and not task.frozen
        manifest.rewrite(records)
    return records


def _pages(inputs: Inputs, exporter: Exporter, manifest: Manifest) -> list[Input]:
    """A folder of inputs may hold the output folder, whose overlays and viewers are not more pages."""
    items = expand([os.fspath(name) for name in ([inputs] if isinstance(inputs, str | Path) else inputs)])
    if not manifest.records:
        return items
    folder = os.path.realpath(exporter.folder)
    written = [file for record in manifest.records.values() for file in record.files]
    ours = {Path(folder, file) for file in (*written, *exporter.shared_files([]))}
    # What was found in a folder is a Path; what the user named is a string.
    return [item for item in items if not (isinstance(item.source, Path) and item.source.resolve() in ours)]


def _hosts_in_turn(tasks: list[Task]) -> list[Task]:
    """An order in which the workers do not all wait at one host's limit."""
    by_host: defaultdict[str, list[Task]] = defaultdict(list)
    for task in tasks:
        by_host[task.host].append(task)
    places = [((number / len(own), task)) for own in by_host.values() for number, task in enumerate(own)]
    return [task for _, task in sorted(places, key=lambda place: place[0])]


def _on_threads(
    tasks: list[Task], segmenter: Segmenter, exporter: Exporter, workers: int, per_host: int
) -> Generator[Outcome, None, None]:
    """While one worker waits for the browser, another runs the network."""
    gates = {host: threading.Semaphore(per_host) for host in {task.host for task in tasks}}
    stopped = threading.Event()

    @contextmanager
    def turn(task: Task) -> Iterator[None]:
        with gates[task.host]:
            if stopped.is_set():  # or a worker that waited here would start the browser again
                raise PagecutError("the run was stopped")
            yield

    try:
        yield from in_parallel(lambda task: run(task, segmenter, exporter, turn), tasks, workers)
    finally:
        stopped.set()


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PagecutError(f"{folder}: cannot write ({first_problem(error)})") from error
