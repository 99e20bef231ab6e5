"""Running a batch's pages on Ray Data actors. They hand their files back, and only the driver writes."""

import logging
import os
import pickle
import secrets
import sys
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, cast

from ..data.errors import PagecutError, first_problem
from .job import Output, Task, Work, attempt

_BLOCK_PAGES = 8  # at most, in one Ray task; they reach the manifest together
_LAUNCH = 10  # seconds in which a browser starts, which a page's timeout does not count
_TRIES = 3  # actors that may die on one page before it fails


def on_cluster(
    address: str,
    start: Callable[[], Work],
    workers: int | None,
    per_host: int,
    timeout: float,
    todo: Iterable[Task],
) -> Generator[tuple[Task, Output], None, None]:
    """Each task with its output. An actor calls `start` once, and gives a page `timeout` seconds."""
    if not (tasks := list(todo)):
        return
    with connected(address) as ray:
        cpus = max(int(ray.cluster_resources().get("CPU", 1)), 1)
        workers = min(workers or cpus, len(tasks))
        blocks = min(len(tasks), max(-(-len(tasks) // _BLOCK_PAGES), 16 * workers))
        pages = ray.data.from_items(
            [{"task": pickle.dumps(task)} for task in tasks], override_num_blocks=blocks
        )
        pages.context.enable_progress_bars = pages.context.print_on_execution_start = False
        turns = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)(Turns).remote(per_host)
        # Ray restarts an actor that dies and runs its blocks again. A busy cluster gives fewer actors.
        results = pages.map(
            Actor,
            fn_constructor_args=(os.getcwd(), start, timeout + _LAUNCH, turns),
            compute=ray.data.ActorPoolStrategy(min_size=1, initial_size=workers, max_size=workers),
            num_cpus=min(100 * cpus // workers, 100) / 100,  # slow sites call for more workers than CPUs
        )
        try:
            for batch in results.iter_batches(batch_size=None, prefetch_batches=0):
                yield from map(pickle.loads, batch["output"])
        except ray.exceptions.RayError as error:
            cause = str(error).strip().rpartition("\n")[2].rpartition("PagecutError: ")[2]  # of a traceback
            raise PagecutError(f"{address}: the cluster's workers failed ({cause})") from error


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """The module `ray`, joined to a cluster. One that the program has joined already is left as it is."""
    if (ray := sys.modules.get("ray")) and ray.is_initialized():
        yield ray
        return
    from unittest.mock import patch

    # Below "fatal", Ray's core warns on standard error about how Ray Data itself starts actors.
    settings = {
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_BACKEND_LOG_LEVEL": os.getenv("RAY_BACKEND_LOG_LEVEL", "fatal"),
    }
    if address == "local":  # on loopback only, and closed to the machine's other users
        settings |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_MODE": "token"}
        settings["RAY_AUTH_TOKEN"] = secrets.token_hex(32)
    with ExitStack() as stack:
        try:
            import ray
            import ray.data
            from ray._private import node, ray_constants
        except ImportError as error:
            raise PagecutError("--ray needs Ray, which comes with pagecut[ray]") from error
        stack.enter_context(patch.dict(os.environ, settings))
        if address == "local":  # Ray read the setting for this process when it was imported
            stack.enter_context(patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))
        # Even with the dashboard and usage statistics off, a head's API server asks three clouds' metadata
        # addresses where it runs. No setting leaves that process out, and Ray Data does not need it.
        stack.enter_context(patch.object(node.Node, "start_api_server"))
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        stack.callback(ray.shutdown)
        try:
            ray.init(address, include_dashboard=False, log_to_driver=False, logging_level=logging.CRITICAL)
        except Exception as error:  # Ray's ways of failing to connect share no base
            raise PagecutError(f"{address}: cannot join this Ray cluster ({first_problem(error)})") from error
        yield ray


class Turns:
    """What all actors share: the limit for each host, and how often a page was begun and never finished."""

    def __init__(self, per_host: int) -> None:
        self.per_host = per_host
        self.ends: dict[str, dict[str, float]] = {}  # of the turns under way, by host and page
        self.tries = Counter[str]()

    def enter(self, host: str, page: str, seconds: float) -> int:
        """The number of this try, or 0 if the page must wait. A turn runs out, as its holder may be dead."""
        if host:
            now, ends = time.monotonic(), self.ends.get(host, {})
            self.ends[host] = ends = {
                other: end for other, end in ends.items() if end > now and other != page
            }
            if len(ends) >= self.per_host:
                return 0
            ends[page] = now + seconds
        self.tries[page] += 1
        return self.tries[page]

    def leave(self, host: str, page: str, finished: bool) -> None:
        self.ends.get(host, {}).pop(page, None)
        if finished:
            del self.tries[page]


class Actor:
    """Keeps a browser and the model warm, and takes one page at a time."""

    def __init__(self, folder: str, start: Callable[[], Work], seconds: float, turns: Any) -> None:
        with suppress(OSError):  # relative paths start where the driver is; URLs need no such folder
            os.chdir(folder)
        self.work, self.seconds, self.turns = start(), seconds, turns

    def __call__(self, row: dict[str, Any]) -> dict[str, bytes]:
        import ray

        task = pickle.loads(row["task"])
        page = task.host, task.item.name
        while not (tries := cast(int, ray.get(self.turns.enter.remote(*page, self.seconds)))):
            time.sleep(0.05)
        died = task, Output(error=f"{_TRIES} Ray workers died on this page")  # or Ray would retry for ever
        output = died if tries > _TRIES else attempt(self.work, task)
        self.turns.leave.remote(*page, tries <= _TRIES)
        return {"output": pickle.dumps(output)}
