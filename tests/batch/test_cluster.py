"""A real Ray cluster on loopback."""

import os
import threading
import time

import pyarrow.parquet as pq
import pytest
from batches import article, contents, manifest, screenshots

from pagecut import segment_batch
from pagecut.batch.cluster import Turns, connected


@pytest.fixture(scope="module")
def cluster():
    with connected("local") as ray:
        yield ray


def actors():
    """The processes of this test's own cluster that segment pages."""
    import psutil  # comes with Ray

    found = []
    for process in psutil.Process(os.getpid()).children(recursive=True):
        try:
            if "".join(process.cmdline()).startswith("ray::MapWorker"):
                found.append(process)
        except psutil.Error:
            continue
    return found


def test_the_local_cluster_is_on_loopback(cluster):
    assert [node["NodeManagerAddress"] for node in cluster.nodes()] == ["127.0.0.1"]


def test_a_killed_worker_changes_nothing_from_a_plain_run(cluster, serve, tmp_path):
    killed, one_at_a_time, crowded = [], threading.Lock(), []

    def page(request):
        if request.path == "/1" and not killed:
            killed.extend(actors())
            for process in killed:
                process.kill()
        elif one_at_a_time.acquire(blocking=False):
            time.sleep(0.1)
            one_at_a_time.release()
        else:
            crowded.append(request.path)
        return article(request.path)

    site = serve({f"/{number}": page for number in range(3)})
    inputs = [*(f"{site}/{n}" for n in range(3)), *screenshots(tmp_path / "in", 3), tmp_path / "absent.png"]
    options = {"formats": "overlay", "table": "parquet", "per_host": 1}
    segment_batch(inputs, tmp_path / "ray", ray="local", **options)
    assert killed
    assert [path for path, _ in site.requests].count("/1") == 2
    segment_batch(inputs, tmp_path / "plain", **options)

    assert not crowded
    assert contents(tmp_path / "ray") == contents(tmp_path / "plain")
    assert [line["status"] for line in manifest(tmp_path / "ray").values()].count("done") == 6
    rows = pq.read_table(tmp_path / "ray/pages-00000.parquet").to_pylist()
    assert [row["source"] for row in rows] == [*map(str, inputs[:6])]
    assert rows[0]["regions"][0]["blocks"][0]["nodes"][0]["xpath"].startswith("/html[1]")


def test_a_hosts_turn_passes_on_when_it_is_left_or_runs_out():
    turns = Turns(1)
    assert turns.enter("a", "first", 60)
    assert not turns.enter("a", "second", 60)
    assert turns.enter("b", "third", 60)
    turns.leave("a", "first", True)
    assert turns.enter("a", "second", 0)
    assert turns.enter("a", "fourth", 60)


def test_only_the_page_that_kills_its_workers_runs_up_tries():
    turns = Turns(1)
    for number in (1, 2, 3):  # Ray runs the whole block again
        assert turns.enter("b", "harmless", 60) == 1
        turns.leave("b", "harmless", True)
        assert turns.enter("a", "deadly", 60) == number
