"""The runner under any work, and under `capture`."""

import pytest
from batches import manifest, screenshots
from typer.testing import CliRunner

from pagecut import Page
from pagecut.batch.job import Output
from pagecut.batch.runner import Batch, threads
from pagecut.cli.main import app
from pagecut.data.sources.listing import Input


def test_a_stream_is_taken_in_order_and_resumed_where_it_broke(tmp_path):
    events = []

    def stream(count):
        for number in range(count):
            events.append(f"read {number}")
            yield Input(f"<p>{number}".encode(), str(number))
        if count < 3:
            raise KeyboardInterrupt

    def work(item):
        events.append(f"did {item.name}")
        return Output({f"{item.name}.txt": "text"}, facts={"title": item.name})

    def run(count):
        events.clear()
        batch = Batch(tmp_path, "settings", volatile=True)
        records = batch.run(stream(count), threads(work, 1))
        batch.end()
        return [record.facts["title"] for record in records]

    with pytest.raises(KeyboardInterrupt):
        run(2)
    assert events == ["read 0", "did 0", "read 1", "did 1"]
    assert run(3) == ["0", "1", "2"]
    assert events == ["read 0", "read 1", "read 2", "did 2"]
    run(3)
    assert events[1::2] == ["did 0", "did 1", "did 2"]


def test_capture_keeps_a_manifest_and_redoes_only_what_is_missing(tmp_path):
    screenshots(tmp_path / "in", 2)
    out = tmp_path / "out"
    command = ["capture", str(tmp_path / "in"), "absent.html", "-o", str(out)]
    assert CliRunner().invoke(app, command).exit_code == 3
    assert [line["status"] for line in manifest(out).values()] == ["failed", "done", "done"]
    (out / "shot01/screenshot.png").unlink()
    assert "2 done, 0 partial, 1 failed (1 kept" in CliRunner().invoke(app, command).stderr
    assert Page.load(out / "shot01").height == 300
