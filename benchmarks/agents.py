"""The summary's size beside Playwright's ARIA snapshot, what controls cost, and whether they are right.

    python benchmarks/agents.py modern/dev [--pages 20] [--keep DIR]

The pages are spread evenly over the folder's `page.mhtml` files. A page's time is the CPU time from its file
to its result, the warm browser's included. Playwright, in a tab of its own, is asked about each control of
the main document: whether its snapshot has that role and name, and what a click on the screen would hit.
"""

import argparse
import json
import re
import statistics
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import Page as Tab
from playwright.sync_api import sync_playwright

from pagecut import Segmenter, render
from pagecut.data.capture import snapshot
from pagecut.data.capture.chromium import find_browser
from pagecut.data.content.reader import meaning_of
from pagecut.data.segmentation import Control
from pagecut.inference.controls import find_controls

_LINE = re.compile(r"""^ *- '?(\w+)(?: ("(?:[^"\\]|\\.)*"))?""", re.MULTILINE)
_COVERED = """(paths) => paths.map((path) => {
  const element = document.querySelector(path), box = [...element.getClientRects()].pop();
  const hit = box && document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
  if (!hit) return null;
  if (element.contains(hit) || hit.contains(element)) return false;
  if (hit.closest("label")?.control === element) return false;
  return !element.href || hit.closest("a")?.href !== element.href;
})"""


def cpu_seconds() -> float:
    """Of this process and all below it, living or ended."""
    total, own = 0.0, psutil.Process()
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def agreement(tab: Tab, aria: str, controls: list[Control]) -> Counter[str]:
    controls = [one for one in controls if one.role != "generic" and not one.nodes[0].within]
    lines = ((role, name.replace("''", "'")) for role, name in _LINE.findall(aria))
    theirs = {(role, "".join(json.loads(name or '""').split())) for role, name in lines}
    seen = [one for one in controls if not one.off_screen]
    hits = zip(seen, tab.evaluate(_COVERED, [one.nodes[-1].css for one in seen]), strict=True)
    counts = Counter(
        f"covered: ours {one.covered}, the browser's {hit}" for one, hit in hits if hit is not None
    )
    return counts + Counter(
        f"in the snapshot: {(one.role, ''.join(one.name.split())) in theirs}" for one in controls
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="write each capture, summary and snapshot here")
    options = parser.parse_args()
    files = sorted(options.folder.glob("*/page.mhtml"))
    files = [files[index * len(files) // options.pages] for index in range(min(options.pages, len(files)))]
    clicks, click_traits = [], snapshot.click_traits

    def timed(*arguments: Any) -> Any:
        start = time.process_time()
        traits = click_traits(*arguments)
        clicks.append(time.process_time() - start)
        return traits

    snapshot.click_traits = timed
    rows, counts = [], Counter[str]()
    with Segmenter(offline=True) as segmenter:
        segmenter.segment(b"<a href=/>This warms it up</a>")
        for file in files:
            start = cpu_seconds()
            result = segmenter.segment(file)
            whole = cpu_seconds() - start
            page = replace(result.page, nodes=replace(result.page.nodes))  # with nothing worked out yet
            meaning_of(page.nodes)  # but for what any block needs
            start = time.process_time()
            controls = [one for own in find_controls(page, result.blocks) for one in own]
            cost = time.process_time() - start + clicks[-1]
            rows.append((file, str(render(result, "summary")), controls, cost, whole))
            if options.keep:
                page.save(options.keep / file.parent.name)
    sizes = []
    with sync_playwright() as playwright:
        no_network = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-gpu"]
        browser = playwright.chromium.launch(executable_path=find_browser(), args=no_network)
        tab = browser.new_page(viewport={"width": 1366, "height": 768}, offline=True)
        for file, summary, controls, *_ in rows:
            tab.goto(file.resolve().as_uri())
            aria = tab.locator("body").first.aria_snapshot()
            sizes.append((len(summary), len(aria), len(summary) / max(len(aria), 1)))
            counts += agreement(tab, aria, controls)
            for name, text in {"summary.txt": summary, "aria.yaml": aria}.items() if options.keep else ():
                (options.keep / file.parent.name / name).write_text(text, "utf-8")
    summary, aria, ratio = map(statistics.median, zip(*sizes, strict=True))
    print(f"medians of {len(rows)}: summary {summary:.0f} characters, snapshot {aria:.0f}, ratio {ratio:.3f}")
    facts = ((len(controls), cost, whole, cost / whole) for _, _, controls, cost, whole in rows)
    count, cost, whole, share = map(statistics.median, zip(*facts, strict=True))
    print(f"{count:.0f} controls in {1000 * cost:.0f} ms of {1000 * whole:.0f} ms, share {share:.3f}")
    print(f"largest share {max(cost / whole for *_, cost, whole in rows):.3f}")
    for name, count in sorted(counts.items()):
        print(f"{count:6} {name}")


if __name__ == "__main__":
    main()
