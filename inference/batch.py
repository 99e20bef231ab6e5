"""Segmenting many inputs into a folder."""

import errno
import hashlib
import threading
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import zip_longest
from pathlib import Path
from urllib.parse import urlsplit

from ..data.errors import PagecutError, first_problem
from ..data.listing import Input
from ..data.parallel import Progress, cores, in_parallel, no_progress
from ..data.sources import kind_of, place_of, saved_page_in
from ..export.formats import Exporter
from .manifest import Manifest, Record
from .segmenter import Segmenter


def segment_batch(
    segmenter: Segmenter,
    inputs: Sequence[Input],
    exporter: Exporter,
    workers: int | None = None,
    per_host: int = 2,
    progress: Progress = no_progress,
) -> list[Record]:
    """Give every input a record, in order. One bad page fails alone; only a full disk ends the run.

    Work is reused when its input, weights and options are the same. A URL or an HTML file can change
    unseen (through what it loads), so its result is reused only by a run that resumes an unfinished one.
    """
    manifest = Manifest(exporter.folder)
    settings = f"{segmenter.fingerprint} {exporter.formats} {vars(exporter.filter)}".encode()
    by_host: defaultdict[str, list[Input]] = defaultdict(list)
    for item in inputs:
        by_host[_host(item)].append(item)
    gates = {host: threading.Semaphore(per_host) for host in by_host if host}
    changeable: set[str] = set()

    def work(item: Input) -> Record:
        facts = {"name": item.name, "source": item.label.encode(errors="replace").decode()}
        try:
            key, frozen = _digest(item, settings)
            if not frozen:
                changeable.add(item.name)
            if record := manifest.finished(item.name, key):
                return record
            with gates.get(_host(item), nullcontext()):
                page = segmenter.loader.load(item.source)
            result = segmenter.segment(page)
            files = [path.relative_to(exporter.folder).as_posix() for path in exporter.write(item.name, result)]
        except Exception as error:
            if getattr(error.__cause__, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                raise
            reason = str(error) if isinstance(error, PagecutError) else f"{item.label}: {first_problem(error)}"
            return Record(**facts, status="failed", reason=reason.encode(errors="replace").decode())
        status = "partial" if result.warnings else "done"
        return Record(**facts, status=status, reason="; ".join(result.warnings), files=files, key=key)

    manifest.rewrite()
    # Hosts take turns, so that workers do not all wait at one host's limit.
    queue = (item for turn in zip_longest(*by_host.values()) for item in turn if item)
    for record in progress(in_parallel(work, queue, workers or min(cores() + 1, 8)), "Segmenting", len(inputs)):
        manifest.add(record)
    records = [manifest.records[item.name] for item in inputs]
    exporter.finish(record.name for record in records if record.status != "failed")
    for name in changeable:
        manifest.records[name].key = ""
    manifest.rewrite()
    return records


def _host(item: Input) -> str:
    try:
        place = item.source if isinstance(item.source, bytes) else place_of(item.source)
    except PagecutError:
        return ""
    return urlsplit(place).netloc.rpartition("@")[2] if isinstance(place, str) else ""


def _digest(item: Input, settings: bytes) -> tuple[str, bool]:
    """A digest of the work, and whether it covers everything that the page is made from."""
    digest = hashlib.sha256(settings + item.label.encode(errors="replace"))
    place = item.source if isinstance(item.source, bytes) else place_of(item.source)
    if isinstance(place, str) or (isinstance(place, Path) and not place.exists()):
        digest.update(str(place).encode(errors="replace"))
        return digest.hexdigest(), False
    if isinstance(place, bytes):
        digest.update(place)
    else:
        for file in sorted(filter(Path.is_file, place.iterdir())) if place.is_dir() else [place]:
            digest.update(file.read_bytes())
        place = saved_page_in(place) if place.is_dir() else place
    return digest.hexdigest(), place is None or kind_of(place) != "html"
