"""The one runner: it skips what an earlier run finished, saves each page's files and keeps the manifest."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence, Sized
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from ..data.errors import PagecutError
from ..data.files import digest, writing
from ..data.parallel import Progress, cores, in_parallel, no_progress
from ..data.sources.addresses import without_secrets
from ..data.sources.listing import Input
from ..export.claims import PARTS, Claim, Origin
from ..export.folder import NameTaken, OutputFolder, Slot
from ..export.names import MANIFEST_FILE
from .job import Output, Task, Work, attempt
from .manifest import Record, tidy_manifest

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
    `patterns` name the files of a page, as `files_like` takes them.
    """

    def __init__(
        self,
        folder: Path,
        settings: str,
        reuse: bool = False,
        volatile: bool = False,
        patterns: Sequence[str] = (),
    ) -> None:
        self._settings, self._reuse, self._volatile, self._patterns = settings, reuse, volatile, patterns
        self.folder = OutputFolder(folder)
        self.folder.open()
        self.records = tidy_manifest(folder)  # of every run into this folder
        claims = {stem: claim for stem in self.records if (claim := Claim.load(folder, stem))}
        self._stems = {id: stem for stem, claim in claims.items() for id in claim.ids}
        self._failed_only = self.records.keys() - claims.keys()
        self._frozen: dict[str, bool] = {}  # by stem, in the order of the inputs
        self._slots: dict[str, Slot] = {}  # of the pages that are still to come
        self._superseded: set[str] = set()
        for stem, claim in claims.items():  # a run that renamed a page may have been cut short
            if claim.ids and self._stems[claim.ids[0]] != stem:
                self._supersede(stem)
        self._started = time.time()

    def run(
        self,
        items: Iterable[Input],
        pool: Pool,
        progress: Progress = no_progress,
        doing: str = "",
        origin_of: Callable[[Input], Origin] | None = None,
    ) -> list[Record]:
        """Each input's record. A list is spread over its hosts; a stream is taken in order, as needed."""
        pending = partial(self._pending, origin_of=origin_of or self._origin)
        tasks, total = pending(items), 0
        if isinstance(items, Sized):
            tasks = hosts_in_turn([*pending(progress(items, "Checking", len(items)))])
            total = len(tasks)
        with closing(pool(tasks)) as outputs:
            for task, output in progress(outputs, doing, total):
                self._save(task, output)
        return [self.records[stem] for stem in self._frozen]

    def stems(self) -> list[str]:
        """Every page of the folder: those of earlier runs, and then this run's in the order of the inputs."""
        return self.folder.in_order(self.records, [*self._frozen])

    def failures(self) -> list[tuple[str, str, str]]:
        """The name, source and reason of each page of the folder that failed when it was last tried."""
        return [(one.name, one.source, one.reason) for one in self.records.values() if one.status == "failed"]

    def end(self) -> None:
        """Results that can change unseen expire."""
        folder, records = self.folder.path, [self.records[stem] for stem in self._frozen]
        for record in records:
            record.expired = record.status != "failed" and not self._frozen[record.name]
        tidy_manifest(folder, records, self._superseded)
        # A killed run leaves the files that it was in the middle of writing.
        for place in {
            folder,
            folder / PARTS,
            *((folder / file).parent for one in records for file in one.files),
        }:
            for path in place.glob(f".{'[0-9a-f]' * 32}.partial"):
                with writing(path), suppress(FileNotFoundError):  # another run is at work here
                    if path.stat().st_mtime < self._started:
                        path.unlink()

    def _origin(self, item: Input) -> Origin:
        content, record = item.source if isinstance(item.source, bytes) else b"", item.record
        content = record.key.encode() if record and content else content
        return Origin.of(item.label, self.folder.path, record.entry.url if record else "", content)

    def _pending(self, items: Iterable[Input], origin_of: Callable[[Input], Origin]) -> Iterator[Task]:
        times = Counter[tuple[str, ...]]()
        for item in items:
            task, origin = Task.of(item, self._settings), origin_of(item)
            times[origin.ids] += 1
            if (number := times[origin.ids]) > 1:  # such as a later version of a page in an archive
                origin = Origin(origin.label, tuple(f"{id}-{number}" for id in origin.ids))
            earlier = next(filter(None, map(self._stems.get, origin.ids)), "")
            record = None if earlier in self._frozen else self.records.get(earlier)
            if record and self._reuses(record, task):
                self._frozen[earlier] = task.frozen and not self._volatile
                continue
            # 0.1.0 let some secrets of an address into names.
            leaky = record and item.host and without_secrets(record.source) != record.source
            taken = partial(self._is_taken, origin)
            slot = self.folder.slot(item.name, origin, self._patterns, "" if leaky else earlier, taken)
            slot.former += [earlier] if leaky and slot.stem != earlier else []
            self._frozen[slot.stem], self._slots[slot.stem] = task.frozen and not self._volatile, slot
            yield replace(task, item=replace(item, name=slot.stem))

    def _is_taken(self, origin: Origin, stem: str) -> bool:
        """By a page of this run, or by the line of another page that has failed and so has no claim."""
        return stem in self._frozen or (
            stem in self._failed_only and self.records[stem].source != origin.label
        )

    def _reuses(self, record: Record, task: Task) -> bool:
        if task.key and record.key == task.key and (self._reuse or not record.expired):
            with suppress(OSError):
                contents = ((self.folder.path / file).read_bytes() for file in record.files)
                record.reused = digest(contents) == record.checksum
        if record.reused and record.expired:  # it now belongs to this run, should that be cut short
            self._add(record.model_copy(update={"expired": False}))
        return record.reused

    def _save(self, task: Task, output: Output) -> None:
        slot = self._slots.pop(task.item.name)
        if not output.error:
            try:
                self.folder.save(slot, output.files)
            except NameTaken as error:
                output = Output(error=str(error))
        record = _record(task, slot, output)
        if not output.error:
            record.note = slot.obstacle and f"its results are called {slot.stem}, as {slot.obstacle}"
            if not record.facts and slot.stem in self.records:  # those of another command
                record.facts = self.records[slot.stem].facts
            for stem in set(slot.former) - self._frozen.keys():
                self._supersede(stem)
        self._add(record)

    def _supersede(self, stem: str) -> None:
        self._superseded.add(stem)
        self.records.pop(stem, None)

    def _add(self, record: Record) -> None:
        """A line is added as each page ends, so a kill loses at most the pages in flight."""
        self.records[record.name] = record
        with writing(path := self.folder.path / MANIFEST_FILE), path.open("a", encoding="utf-8") as file:
            print(record.model_dump_json(), file=file)


def _record(task: Task, slot: Slot, output: Output) -> Record:
    line = {"name": slot.stem, "source": slot.origin.label, "facts": dict(output.facts)}
    if output.error:
        line["reason"] = output.error.removeprefix(f"{slot.origin.label}: ")
    else:
        line |= {"status": "partial" if output.warnings else "done", "reason": "; ".join(output.warnings)}
        line |= {"files": list(output.files), "key": task.key, "checksum": digest(output.files.values())}
    # A file's name need not be Unicode, and JSON must be.
    return Record.model_validate_json(json.dumps(line, ensure_ascii=False).encode(errors="replace"))
