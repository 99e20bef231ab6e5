"""How many of the returned XPaths find their node, inside its block, in a newly opened browser.

    python benchmarks/xpaths.py DATA/modern/dev [--captures FOLDER]

`--captures` segments the folders that `pagecut capture` made of the same pages, to save time.
"""

import argparse
from collections import Counter
from pathlib import Path

from playwright.sync_api import Frame, sync_playwright

import pagecut
from pagecut.data.capture.chromium import find_browser
from pagecut.data.datasets.labels import labelled_folders
from pagecut.data.segmentation import Box, Locator

# The box of all that is drawn of the one node at a path, or null. It shares no code with the capture.
_MEASURE = """(paths) => {
  let node = document;
  for (const path of paths) {
    const scope = node.shadowRoot ?? node;
    // An XPath cannot start at a shadow root, so its first step is taken by hand.
    const [, name, position, rest] = path.match(/^\\/(?:\\*\\[[^']*')?([^[']+)(?:'\\])?\\[(\\d+)\\](.*)/);
    const named = (child) => (child.nodeType === 3 ? "text()" : child.localName) === name;
    const start = scope === document ? document : [...scope.childNodes].filter(named)[position - 1];
    if (!start) return null;
    const found = document.evaluate(scope === document ? path : "." + rest, start, null, 7);
    if (found.snapshotLength !== 1) return null;
    node = found.snapshotItem(0);
  }
  for (const animation of document.getAnimations()) try { animation.finish() } catch { animation.cancel() }
  const range = document.createRange();
  range.selectNodeContents(node);
  const own = node.getBoundingClientRect?.();
  const box = own?.width && own?.height ? own : range.getBoundingClientRect();
  return [box.left + scrollX, box.top + scrollY, box.right + scrollX, box.bottom + scrollY];
}"""
_SLACK = 2  # pixels


def measure(frame: Frame, place: Locator) -> list[float] | None:
    paths, left, top = [], 0.0, 0.0
    for host in place.within:
        paths.append(host.xpath)
        if host.css.rpartition(" ")[2].startswith(("iframe:", "frame:")):
            element = frame.query_selector(f"xpath={host.xpath}") if len(paths) == 1 else None
            if not (element and (inner := element.content_frame()) and (box := element.bounding_box())):
                return None
            across, down = element.evaluate("(frame) => [frame.clientLeft, frame.clientTop]")
            frame, paths, left, top = inner, [], box["x"] + across, box["y"] + down
    found = frame.evaluate(_MEASURE, [*paths, place.xpath])
    return found and [value + shift for value, shift in zip(found, (left, top) * 2, strict=True)]


def verdict(found: list[float] | None, block: Box, width: int, height: int) -> str:
    if not found:
        return "not found"
    left, top, right, bottom = (
        min(max(v, 0), most) for v, most in zip(found, (width, height) * 2, strict=True)
    )
    out = max(block[0] - left, block[1] - top, right - block[2], bottom - block[3])
    return "inside" if out <= _SLACK else "sticks out"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--captures", type=Path)
    options = parser.parse_args()
    total: Counter[str] = Counter()
    with pagecut.Segmenter(offline=True) as segmenter, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        tab = browser.new_page(viewport={"width": 1366, "height": 768}, offline=True)
        for folder in labelled_folders(options.folder):
            result = segmenter.segment(options.captures / folder.name if options.captures else folder)
            tab.goto((folder / "page.mhtml").resolve().as_uri(), timeout=0)
            counts = Counter(
                verdict(measure(tab.main_frame, place), block.box, result.width, result.height)
                for block in result.blocks
                for place in block.nodes
            )
            if counts["inside"] < counts.total():
                print(folder.name, dict(counts), flush=True)
            total += counts
    print(f"{total['inside'] / total.total():.1%} of {total.total()} XPaths are inside: {dict(total)}")


if __name__ == "__main__":
    main()
