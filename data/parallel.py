"""Working through many pages with a few threads. The browser, OpenCV and the network all release the GIL."""

import os
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Wraps an iterable, given a description and its length, to show progress.
Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]


def no_progress(items: Iterable[T], description: str, total: int) -> Iterable[T]:
    return items


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(
    work: Callable[[T], R], items: Iterable[T], workers: int, per_host: int | None = None
) -> Generator[R, None, None]:
    """Yield results as they finish. An item is taken only when a worker is free, so memory stays flat.

    `per_host` limits the items that share a `host`. One that must wait steps aside, and holds up no worker.
    """
    items, busy = iter(items), Counter[str]()
    aside: defaultdict[str, deque[T]] = defaultdict(deque)
    running: dict[Future[R], str] = {}
    pool = ThreadPoolExecutor(workers, "pagecut worker")
    try:
        while True:
            while len(running) < workers and (taken := [*islice(items, 1)]):
                if (host := getattr(taken[0], "host", "")) and busy[host] == per_host:
                    aside[host] += taken
                else:
                    busy[host] += 1
                    running[pool.submit(work, *taken)] = host
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                if aside.get(host := running.pop(future)):  # its turn passes on
                    running[pool.submit(work, aside[host].popleft())] = host
                else:
                    busy[host] -= 1
                yield future.result()
    finally:
        pool.shutdown(wait=False)  # Ctrl-C does not wait for a slow page
