import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from batches import article, screenshot
from PIL import Image
from playwright.async_api import async_playwright

import pagecut
from pagecut.data.capture.chromium import launch


def text_of(result):
    return " ".join(block.text for block in result.blocks)


def test_a_screenshot_gives_the_same_blocks_in_any_form(tmp_path):
    path = screenshot(tmp_path / "a.png")
    expected = pagecut.segment(path).regions
    assert expected
    with pagecut.Segmenter() as segmenter, Image.open(path) as image:
        for source in (str(path), path.read_bytes(), image, np.asarray(image)):
            assert segmenter.segment(source).regions == expected


def test_threads_and_tasks_share_a_segmenter(serve):
    titles = ["Alder", "Birch", "Cedar", "Damson"]
    site = serve({f"/{title}": article(title) for title in titles})
    urls = [f"{site}/{title}" for title in titles]

    async def gather():
        return await asyncio.gather(*map(segmenter.segment_async, urls[2:]))

    with pagecut.Segmenter() as segmenter, ThreadPoolExecutor(2) as pool:
        results = [*pool.map(segmenter.segment, urls[:2]), *asyncio.run(gather())]
    assert [[title for title in titles if title in text_of(result)] for result in results] == [
        [t] for t in titles
    ]


def test_segment_async_takes_an_open_page_and_leaves_it_open():
    async def main():
        async with async_playwright() as playwright:
            page = await (await launch(playwright)).new_page()
            await page.set_content(article("Open"))
            return await pagecut.segment_async(page), await page.inner_text("h1")

    result, heading = asyncio.run(main())
    assert heading == "Open"
    assert "Open" in text_of(result)


def test_the_event_loop_runs_while_a_page_is_segmented(tmp_path):
    segmenter = pagecut.Segmenter("xy-cut")
    method = segmenter.method

    async def main():
        loop = asyncio.get_running_loop()

        def waiting_for_the_loop(*arguments):
            asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop).result(30)
            return method(*arguments)

        segmenter.method = waiting_for_the_loop
        return await segmenter.segment_async(screenshot(tmp_path / "a.png"))

    assert asyncio.run(main()).blocks


def test_a_screenshot_needs_neither_torch_nor_playwright(tmp_path):
    program = (
        f"import sys, pagecut; pagecut.segment({str(screenshot(tmp_path / 'a.png'))!r});"
        "print({'torch', 'playwright', 'onnx', 'ray'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_a_forked_child_segments_and_ends(tmp_path):
    program = """if True:
        import os, signal, sys, pagecut
        segmenter = pagecut.Segmenter()
        expected = segmenter.segment(sys.argv[1]).regions
        for uses in (True, False):
            if not os.fork():
                signal.alarm(60)
                sys.exit(uses and segmenter.segment(sys.argv[1]).regions != expected)
            print(os.wait()[1], flush=True)
    """
    command = [sys.executable, "-c", program, screenshot(tmp_path / "a.png")]
    assert subprocess.check_output(command, text=True).split() == ["0", "0"]
