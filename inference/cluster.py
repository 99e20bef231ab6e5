"""Running a batch's pages on Ray Data actors. They hand their files back, and only the driver writes."""

import logging
import os
import pickle
import secrets
import sys
import time
from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from typing import Any
from unittest.mock import patch

from ..data.errors import PagecutError, first_problem
from ..export.formats import Exporter
from .job import Outcome, Task, run
from .segmenter import Segmenter

_BLOCK_PAGES = 8  # at most, in one Ray task; they reach the manifest together
_LAUNCH = 10  # seconds in which a browser starts, which a page's timeout does not count
_TRIES = 3  # of a page on its own, after it was in a block whose actor died


def on_cluster(
    address: str,
    tasks: list[Task],
    options: dict[str, Any],
    fingerprint: str,
    exporter: Exporter,
    workers: int | None,
    per_host: int,
) -> Generator[Outcome, None, None]:
    """One outcome for each task. `options` make each actor's Segmenter, which must have `fingerprint`."""
    with connected(address) as ray:
        cpus = max(int(ray.cluster_resources().get("CPU", 1)), 1)
        workers = workers or cpus
        hosts = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)(Hosts).remote(per_host)
        arguments = (os.getcwd(), options, fingerprint, exporter, hosts)
        waiting = {task.item.name: task for task in tasks}
        # A page that kills its actor takes its whole block along, so what is left gets a block to itself.
        for alone in (False, True):
            if not waiting:
                return
            try:
                for outcome in _spread(ray, list(waiting.values()), arguments, workers, cpus, alone):
                    if waiting.pop(outcome.record.name, None):
                        yield outcome
            except ray.exceptions.RayError as error:
                cause = (
                    str(error).strip().rpartition("\n")[2].removeprefix("pagecut.data.errors.PagecutError: ")
                )
                raise PagecutError(f"{address}: the cluster's workers failed ({cause})") from error
        for task in waiting.values():
            yield Outcome.failure(task, "it killed every Ray worker that tried it")


def _spread(
    ray: Any, tasks: list[Task], arguments: tuple[Any, ...], workers: int, cpus: int, alone: bool
) -> Iterator[Outcome]:
    """The outcomes of one pass of Ray Data over `tasks`, but for blocks that kept killing actors."""
    blocks = len(tasks) if alone else min(len(tasks), max(-(-len(tasks) // _BLOCK_PAGES), 16 * workers))
    pages = ray.data.from_items([{"task": pickle.dumps(task)} for task in tasks], override_num_blocks=blocks)
    context = pages.context
    context.max_errored_blocks = -1
    context.enable_progress_bars = context.print_on_execution_start = False
    # The pool grows while CPUs are free, so a busy or small cluster still works.
    pool = ray.data.ActorPoolStrategy(
        min_size=1, max_size=min(workers, len(tasks)), max_tasks_in_flight_per_actor=1 if alone else 2
    )
    results = pages.map(
        Actor,
        fn_constructor_args=arguments,
        compute=pool,
        num_cpus=min(100 * cpus // workers, 100) / 100,  # slow sites call for more workers than CPUs
        max_task_retries=_TRIES - 1 if alone else 1,
    )
    for batch in results.iter_batches(batch_size=None, prefetch_batches=0):
        yield from map(pickle.loads, batch["outcome"])


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """The module `ray`, joined to a cluster. One that the program has joined already is left as it is."""
    if (ray := sys.modules.get("ray")) and ray.is_initialized():
        yield ray
        return
    settings = {"RAY_USAGE_STATS_ENABLED": "0"}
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


class Hosts:
    """The limit for each host, across all actors. A turn runs out, as its holder may have been killed."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.turns: defaultdict[str, dict[str, float]] = defaultdict(dict)  # by host and page, when each ends

    def enter(self, host: str, page: str, seconds: float) -> bool:
        now = time.monotonic()
        self.turns[host] = {
            other: end for other, end in self.turns[host].items() if end > now and other != page
        }
        if free := len(self.turns[host]) < self.limit:
            self.turns[host][page] = now + seconds
        return free

    def leave(self, host: str, page: str) -> None:
        self.turns[host].pop(page, None)


class Actor:
    """Keeps a browser and the model warm, and takes one page at a time."""

    def __init__(
        self, folder: str, options: dict[str, Any], fingerprint: str, exporter: Exporter, hosts: Any
    ) -> None:
        with suppress(OSError):  # relative paths start where the driver is; URLs need no such folder
            os.chdir(folder)
        self.segmenter, self.exporter, self.hosts = Segmenter(**options), exporter, hosts
        if self.segmenter.fingerprint != fingerprint:
            raise PagecutError("this machine has another pagecut or other weights than the driver")

    def __call__(self, row: dict[str, Any]) -> dict[str, bytes]:
        task = pickle.loads(row["task"])
        with self._turn(task) if task.host else nullcontext():
            return {"outcome": pickle.dumps(run(task, self.segmenter, self.exporter))}

    @contextmanager
    def _turn(self, task: Task) -> Iterator[None]:
        import ray

        seconds = self.segmenter.loader.options.timeout + _LAUNCH
        while not ray.get(self.hosts.enter.remote(task.host, task.item.name, seconds)):
            time.sleep(0.05)
        try:
            yield
        finally:
            self.hosts.leave.remote(task.host, task.item.name)
