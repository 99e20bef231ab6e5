"""Which page of a batch goes next, so that workers stay busy and no host gets more than its share."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from .job import Outcome, Task


def hosts_in_turn(tasks: list[Task]) -> list[Task]:
    """Spread each host's pages over the whole run, so that no large site is left alone at the end."""
    by_host: defaultdict[str, list[Task]] = defaultdict(list)
    for task in tasks:
        by_host[task.host].append(task)
    places = [(number / len(own), task) for own in by_host.values() for number, task in enumerate(own)]
    return [task for _, task in sorted(places, key=lambda place: place[0])]


def on_threads(
    work: Callable[[Task], Outcome], tasks: list[Task], workers: int, per_host: int
) -> Generator[Outcome, None, None]:
    """Outcomes as they come. A page whose host is at its limit steps aside, and holds up no worker."""
    ready, busy = deque(tasks), Counter[str]()
    aside: defaultdict[str, deque[Task]] = defaultdict(deque)
    running: dict[Future[Outcome], str] = {}
    pool = ThreadPoolExecutor(workers, "pagecut worker")
    try:
        while ready or running:
            while ready and len(running) < workers:
                task = ready.popleft()
                if task.host and busy[task.host] == per_host:
                    aside[task.host].append(task)
                else:
                    busy[task.host] += 1
                    running[pool.submit(work, task)] = task.host
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                host = running.pop(future)
                busy[host] -= 1
                if aside[host]:
                    ready.appendleft(aside[host].popleft())
                yield future.result()
    finally:
        pool.shutdown(wait=False)  # Ctrl-C does not wait for a slow page
