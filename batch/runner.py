"""The one runner: it skips what an earlier run finished, saves each page's files and keeps the manifest."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from contextlib import closing, suppress
from functools import partial
from itertools import count
from pathlib import Path

from ..data.errors import PagecutError
from ..data.files import Files, digest, write_files, writing
from ..data.parallel import Progress, cores, in_parallel, no_progress
from ..data.sources.listing import Input
from .job import Output, Task, Work, attempt
from .manifest import MANIFEST_FILE, Record, tidy_manifest

Pool = Callable[[Iterable[Task]], Generator[tuple[Task, Output], None, None]]


def threads(work: Work, workers: int | None = None, per_host: int = 2) -> Pool:
    """By default there is a worker more than cores: while one waits for the browser, another computes."""
    if per_host < 1 or (workers is not None and workers < 1):
        raise PagecutError("workers and per host must be at least 1")
    return lambda tasks: in_parallel(partial(attempt, work), tasks, workers or min(cores() + 1, 8), per_host)


def hosts_in_turn(tasks: list[Task]) -> list[Task]:
    """Spread each host's pages over the whole run, so that no large site is left alone at the end."""
    pages, places = Counter(task.host for task in tasks), defaultdict[str, count](count)
    return sorted(tasks, key=lambda task: next(places[task.host]) / pages[task.host])


class Batch:
    """One run into `folder`. Until its `end`, the same run resumes it.

    `settings` stands for all that decides a result, apart from the page. If it cannot, the batch is
    `volatile`: results serve only to resume it. `reuse` also keeps the results that have expired.
    """

    def __init__(self, folder: Path, settings: str, reuse: bool = False, volatile: bool = False) -> None:
        self.folder, self._settings, self._reuse, self._volatile = folder, settings, reuse, volatile
        self.records = tidy_manifest(folder)  # of every run into this folder
        self._frozen: dict[str, bool] = {}  # by name, in the order of the inputs
        self._started = time.time()

    def run(
        self,
        items: Iterable[Input],
        pool: Pool,
        progress: Progress = no_progress,
        doing: str = "",
        save: Callable[[str, Files], object] | None = None,
    ) -> list[Record]:
        """Each input's record. A list is spread over its hosts; a stream is taken in order, as needed."""
        tasks, total = self._pending(items), 0
        if isinstance(items, Sized):
            tasks = hosts_in_turn([*self._pending(progress(items, "Checking", len(items)))])
            total = len(tasks)
        with closing(pool(tasks)) as outputs:
            for task, output in progress(outputs, doing, total):
                if not output.error:
                    save(task.item.name, output.files) if save else write_files(self.folder, output.files)
                self._add(_record(task, output))
        return [self.records[name] for name in self._frozen]

    def _pending(self, items: Iterable[Input]) -> Iterator[Task]:
        for item in items:
            task = Task.of(item, self._settings)
            self._frozen[item.name] = task.frozen and not self._volatile
            record = self.records.get(item.name)
            if not (record and task.key and record.key == task.key and self._reuses(record)):
                yield task
            elif record.expired:  # it now belongs to this run, should that be cut short
                self._add(record.model_copy(update={"expired": False}))

    def _reuses(self, record: Record) -> bool:
        with suppress(OSError):
            contents = ((self.folder / file).read_bytes() for file in record.files)
            record.reused = (self._reuse or not record.expired) and digest(contents) == record.checksum
        return record.reused

    def _add(self, record: Record) -> None:
        """A line is added as each page ends, so a kill loses at most the pages in flight."""
        self.records[record.name] = record
        with writing(path := self.folder / MANIFEST_FILE), path.open("a", encoding="utf-8") as file:
            print(record.model_dump_json(), file=file)

    def end(self) -> None:
        """Results that can change unseen expire."""
        records = [self.records[name] for name in self._frozen]
        for record in records:
            record.expired = record.status != "failed" and not self._frozen[record.name]
        tidy_manifest(self.folder, records)
        # A killed run leaves the files that it was in the middle of writing.
        for place in {self.folder, *((self.folder / file).parent for one in records for file in one.files)}:
            for path in place.glob(f".{'[0-9a-f]' * 32}.partial"):
                with writing(path), suppress(FileNotFoundError):  # another run is at work here
                    if path.stat().st_mtime < self._started:
                        path.unlink()


def _record(task: Task, output: Output) -> Record:
    label = task.item.label
    line = {"name": task.item.name, "source": label, "facts": dict(output.facts)}
    if output.error:
        line["reason"] = output.error.removeprefix(f"{label}: ")
    else:
        line |= {"status": "partial" if output.warnings else "done", "reason": "; ".join(output.warnings)}
        line |= {"files": list(output.files), "key": task.key, "checksum": digest(output.files.values())}
    # A file's name need not be Unicode, and JSON must be.
    return Record.model_validate_json(json.dumps(line, ensure_ascii=False).encode(errors="replace"))
