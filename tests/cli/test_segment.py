import json
import os
import pty
import resource
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress

import pytest
from batches import article, contents, manifest, screenshot, screenshots

from pagecut.cli.main import main

PAGECUT = [sys.executable, "-c", "from pagecut.cli.main import main; main()", "segment"]


@pytest.fixture
def segment(tmp_path, monkeypatch, capsys):
    """Runs the command in a fresh folder, and gives its exit status, output and lines of messages."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["pagecut", "segment", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        output, messages = capsys.readouterr()
        return end.value.code, output, messages.splitlines()

    return run


def test_one_page_goes_to_standard_output(segment, tmp_path):
    (tmp_path / "a.html").write_text(article("Grüße"), encoding="utf-8-sig")
    status, output, messages = segment("a.html")
    assert (status, messages) == (0, [])
    blocks = [block for region in json.loads(output)["regions"] for block in region["blocks"]]
    assert any("Grüße" in block["text"] and block["nodes"] and block["role"] for block in blocks)
    assert os.listdir() == ["a.html"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.mhtml", "absent.mhtml: no such file"),
        ("broken.png", "broken.png: not a readable image"),
        ("broken.png -o out", "broken.png: not a readable image"),
        ("a.png broken.png", "2 pages need a folder"),
        ("a.png -f json,overlay", "name a folder with -o"),
        ("a.png -f pdf", "no format is called 'pdf'"),
        ("a.png -f annotated-html", "bare screenshot"),
        ("a.png --roles menu", "no role is called 'menu'"),
        ("a.png --method magic", "no method is called 'magic'"),
        ("a.png --granularity nan", "granularity must be from 0 to 1"),
        ("a.png --weights nowhere", "nowhere: weights are a folder"),
        ("a.png --device cuda:first", "no device is called 'cuda:first'"),
        ("a.png -o a.png", "a.png: not a folder"),
        ("a.png -o a.png/out", "cannot write"),
        ("a.png -o out --table csv", "no table is called 'csv'"),
        ("a.png --table jsonl", "need a folder"),
        ("a.png -o out --ray local --device cuda", "takes no --device"),
    ],
)
def test_bad_input_gets_one_line(segment, tmp_path, arguments, cause):
    screenshot(tmp_path / "a.png")
    (tmp_path / "broken.png").write_bytes(b"\x89PNG and no more")
    status, output, [message] = segment(*arguments.split())
    assert (status, output) == (1, "")
    assert cause in message


def test_an_unreachable_url_gets_one_line(segment):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/"
        status, output, [message] = segment(url)
    assert (status, output) == (1, "")
    assert message.startswith(f"pagecut: {url}: cannot be reached")


def test_the_summary_and_exit_status_tell_how_a_batch_went(segment, tmp_path):
    screenshots(tmp_path / "in", 2)
    command = "-o", "out", "--method", "xy-cut"
    assert segment("in", *command) == (0, "", ["2 done, 0 partial, 0 failed; see out/manifest.jsonl"])
    assert segment("in", "absent.png", *command) == (
        3,
        "",
        [
            "pagecut: absent.png: no such file",
            "2 done, 0 partial, 1 failed (2 kept from an earlier run); see out/manifest.jsonl",
        ],
    )
    status, _, messages = segment(*(f"absent{number}.png" for number in range(30)), *command)
    assert (status, messages[:-1]) == (1, ["pagecut: absent0.png and 29 more: no such file"])


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes_without_redoing_or_losing_a_page(segment, serve, tmp_path, stop):
    reached, released = threading.Event(), threading.Event()

    def stuck(_):
        reached.set()
        released.wait(120)
        return article("Second")

    site = serve({"/1": article("First"), "/2": stuck, "/3": article("Third")})
    command = [f"{site}/1", f"{site}/2", f"{site}/3", "-o", "out", "--method", "dom", "--workers", "1"]
    with subprocess.Popen([*PAGECUT, *command], stderr=subprocess.PIPE, text=True) as process:
        assert reached.wait(120)
        process.send_signal(stop)
        messages = process.communicate()[1]  # ends when the browser's driver has gone too
    released.set()
    if stop == signal.SIGINT:
        assert (process.returncode, messages.strip()) == (
            130,
            "pagecut: interrupted; the same command goes on from here",
        )
    assert len(manifest(tmp_path / "out")) == 1

    assert segment(*command)[0] == 0
    assert [path for path, _ in site.requests if path != "/favicon.ico"] == ["/1", "/2", "/2", "/3"]
    assert [line["status"] for line in manifest(tmp_path / "out").values()] == ["done"] * 3


def test_a_run_that_cannot_write_stops_and_resumes(segment, tmp_path):
    screenshots(tmp_path / "in", 20)
    command = ["in", "--method", "xy-cut", "-o"]
    full = subprocess.run(
        [*PAGECUT, *command, "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert (full.returncode, full.stderr) == (
        1,
        "pagecut: out/manifest.jsonl: cannot write (File too large)\n",
    )
    finished = (tmp_path / "out/manifest.jsonl").read_text().count("\n")
    status, _, [summary] = segment(*command, "out")
    assert status == 0
    assert f"20 done, 0 partial, 0 failed ({finished} kept" in summary
    segment(*command, "whole")
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_a_terminal_shows_progress(tmp_path):
    screen, terminal = pty.openpty()
    command = [*PAGECUT, *screenshots(tmp_path, 3), "-o", tmp_path / "out", "--method", "xy-cut"]
    shown = b""
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}), suppress(OSError):
        os.close(terminal)
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert b"3/3" in shown.partition(b"Segmenting")[2]


def test_help_loads_nothing_heavy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *PAGECUT[1:], "--help"], capture_output=True, text=True
    )
    assert "pagecut segment https://example.org" in result.stdout
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "playwright", "onnxruntime", "cv2", "rich"}
