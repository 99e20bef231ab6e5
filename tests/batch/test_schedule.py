import threading
import time
from collections import Counter

import numpy as np
import pytest

from pagecut.batch.job import Task
from pagecut.batch.runner import hosts_in_turn
from pagecut.data.parallel import in_parallel
from pagecut.data.sources.listing import Input


def tasks_at(hosts):
    return [Task(Input("", str(number)), host=host) for number, host in enumerate(hosts)]


@pytest.mark.parametrize("seed", range(5))
def test_each_page_runs_once_within_both_limits(seed):
    random = np.random.default_rng(seed)
    tasks = tasks_at(random.choice(["", "a", "a", "a", "b", "c"], 60).tolist())
    workers, per_host = random.integers(2, 7), random.integers(1, 3)
    running, seen = [], []

    def work(task):
        running.append(task.host)
        seen.append(Counter(running.copy()))
        time.sleep(0.002)
        running.remove(task.host)
        return task

    assert Counter(in_parallel(work, tasks, workers, per_host)) == Counter(tasks)
    assert max(hosts.total() for hosts in seen) <= workers
    assert max(hosts[host] for hosts in seen for host in "abc") <= per_host


def test_files_use_every_worker():
    together = threading.Barrier(4, timeout=30)
    assert sorted(in_parallel(lambda _: together.wait(), tasks_at([""] * 4), 4, 1)) == [0, 1, 2, 3]


def test_a_slow_host_holds_up_no_other():
    other_done = threading.Event()

    def work(task):
        if task.host == "other":
            other_done.set()
        return other_done.wait(30)

    assert all(in_parallel(work, tasks_at(["slow"] * 5 + ["other"]), 2, 1))


def test_a_stopped_run_starts_no_more_pages():
    started = []
    outcomes = in_parallel(started.append, tasks_at([""] * 20), 1, 1)
    next(outcomes)
    outcomes.close()
    assert len(started) == 1


def test_hosts_take_turns():
    assert "".join(task.host for task in hosts_in_turn(tasks_at("aaaabb"))) == "abaaba"
