"""Finding the browser, surviving its faults, and leaving none behind."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import psutil
import pytest
from painted import FILLER, check, document, gap, mark, mhtml
from playwright.async_api import async_playwright

from pagecut.data.capture.chromium import find_browser
from pagecut.data.capture.options import CaptureOptions
from pagecut.data.errors import PagecutError
from pagecut.data.inputs import Loader, load_async

PLAIN = document(mark())
PAGECUT = [sys.executable, "-c", "from pagecut.cli.main import main; main()"]


def program(path, says=""):
    path.write_text(f"#!/bin/sh\necho '{says}' >&2\nexit 1\n")
    path.chmod(0o755)
    return str(path)


def test_the_setting_comes_before_the_path(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.delenv("PAGECUT_BROWSER", raising=False)
    assert find_browser() is None
    on_path = program(tmp_path / "google-chrome")
    assert find_browser() == on_path
    (download := tmp_path / "chromium_headless_shell-1200" / "chrome-linux").mkdir(parents=True)
    shell = program(download / "headless_shell")
    assert find_browser() == shell
    shell = program(tmp_path / "chromium-headless-shell")
    assert find_browser() == shell
    monkeypatch.setenv("PAGECUT_BROWSER", named := program(tmp_path / "my browser"))
    assert find_browser() == named
    monkeypatch.setenv("PAGECUT_BROWSER", str(tmp_path / "missing"))
    with pytest.raises(PagecutError, match=r"PAGECUT_BROWSER is .*missing, which is not a program"):
        find_browser()


def test_without_a_browser_the_error_gives_the_command(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.delenv("PAGECUT_BROWSER", raising=False)
    with Loader() as loader:
        loader.warm()
        with pytest.raises(PagecutError, match="-m playwright install chromium"):
            loader.load(PLAIN.encode())
        program(tmp_path / "chromium")
        with pytest.raises(PagecutError, match=r"^[^\n]*chromium did not start[^\n]*$"):
            loader.load(PLAIN.encode())


@pytest.mark.parametrize(
    "says",
    [
        "No usable sandbox! If this is a Debian system",
        "Failed to move to new namespace: errno = Operation not permitted",
    ],
)
def test_a_sandbox_that_fails_says_what_to_do(monkeypatch, tmp_path, says):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setenv("PAGECUT_BROWSER", program(tmp_path / "chromium", says))
    with Loader() as loader, pytest.raises(PagecutError, match=r"user namespaces.*PAGECUT_NO_SANDBOX=1"):
        loader.load(PLAIN.encode())


def test_a_browser_that_does_not_start_gives_way_to_the_next(monkeypatch, tmp_path):
    monkeypatch.delenv("PAGECUT_BROWSER", raising=False)
    if not find_browser():
        pytest.skip("needs an installed browser")
    program(tmp_path / "chromium-headless-shell")
    (tmp_path / "chrome-headless-shell").symlink_to(find_browser())
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with Loader() as loader:
        check(loader.load(mhtml(PLAIN)))


def test_images_and_captures_need_no_playwright(loader, tmp_path):
    loader.load(mhtml(document(FILLER))).save(tmp_path)
    script = f"""import sys, pagecut
for source in {str(tmp_path)!r}, {str(tmp_path / "screenshot.png")!r}:
    assert pagecut.segment(source, method="xy-cut").blocks
assert "playwright" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_in_a_running_event_loop_as_in_a_notebook(loader):
    async def cell():
        check(loader.load(mhtml(PLAIN)))
        async with async_playwright() as playwright:
            tab = await (await playwright.chromium.launch(executable_path=find_browser())).new_page()
            await tab.set_content(document(gap(1000) + mark()))
            check(await load_async(tab), [0, 1000, 200, 1060])
            with pytest.raises(PagecutError, match="segment_async"):
                loader.load(tab)

    asyncio.run(cell())


def test_the_same_archive_twice(loader, tmp_path):
    for top in (100, 900, 900):
        (tmp_path / "page.mhtml").write_bytes(mhtml(document(gap(top) + mark())))
        check(loader.load(tmp_path / "page.mhtml"), [0, top, 200, top + 60])


def test_each_archive_in_a_tab_gives_its_own_style_sheets(loader):
    for css in ("p{margin:1px}", "p{margin:2px}"):
        sheet = ("http://site.invalid/a.css", "text/css", css)
        archive = mhtml(document(f'<link rel="stylesheet" href="a.css">{FILLER}'), parts=[sheet])
        assert [text.strip() for text in loader.load(archive, CaptureOptions(sheets=True)).sheets] == [css]


def test_a_crashed_renderer_or_browser_costs_one_page(serve):
    earlier = set(psutil.Process().children(recursive=True))

    def killing(kind):
        def reply(_):
            for process in set(psutil.Process().children(recursive=True)) - earlier:
                with suppress(psutil.Error):
                    mine = not earlier & set(process.parents())
                    if mine and kind in " ".join(process.cmdline()):
                        process.kill()
            return ""

        return reply

    pages = {f"/{name}": f'<script src="/{name}.js"></script>' for name in ("renderer", "browser")}
    pages |= {"/renderer.js": killing("--type=renderer"), "/browser.js": killing("--remote-debugging-pipe")}
    site = serve(pages)
    with Loader() as loader:
        for name, cause in ("renderer", "crashed"), ("browser", "crashed|closed"):
            with pytest.raises(PagecutError, match=cause):
                loader.load(f"{site}/{name}")
            check(loader.load(mhtml(PLAIN)))


def test_a_dead_driver_costs_no_page(serve):
    earlier = set(psutil.Process().children())

    def kill_driver():
        (driver,) = set(psutil.Process().children()) - earlier
        earlier.add(driver)
        driver.kill()
        return ""

    once = [kill_driver]
    site = serve(
        {"/": PLAIN + '<script src="/a.js"></script>', "/a.js": lambda _: once.pop()() if once else ""}
    )
    with Loader() as loader:
        check(loader.load(site))  # under way
        kill_driver()
        check(loader.load(mhtml(PLAIN)))  # between pages
        kill_driver()  # before it is closed


def test_after_a_fork_each_process_has_its_own_browser():
    script = f"""import os, pagecut
page = {mhtml(PLAIN)!r}
wait, go = os.pipe()
with pagecut.Segmenter() as segmenter:
    first = segmenter.segment(page).blocks
    if not os.fork():
        same = segmenter.segment(page).blocks == first
        segmenter.close()
        os._exit(not same)
    assert os.wait()[1] == 0
    assert segmenter.segment(page).blocks == first
    if not os.fork():  # a child that outlives the parent's browser
        os.close(go)
        os.read(wait, 1)
        os._exit(0)"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "killed"])
def test_no_browser_is_left_behind(serve, tmp_path, how):
    asked, over = threading.Event(), threading.Event()
    site = serve({"/": lambda _: asked.set() or (over.wait() and "")})
    run = psutil.Popen(
        [*PAGECUT, "capture", site, "-o", tmp_path],
        start_new_session=True,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    try:
        assert asked.wait(120)
        family = run.children(recursive=True)
        assert len(family) > 2
        if how == signal.SIGINT:
            os.killpg(run.pid, how)  # as a terminal does
        else:
            run.kill()
        assert b"Traceback" not in run.communicate(timeout=60)[1]
        assert run.returncode != 0
        _, alive = psutil.wait_procs(family, 20)
        assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
    finally:
        over.set()
        with suppress(psutil.Error):
            run.kill()
