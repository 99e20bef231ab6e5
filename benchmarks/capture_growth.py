"""Time and memory of capturing and segmenting a generated page at its usual size, ten times that, and more.

python benchmarks/capture_growth.py
"""

import resource
import subprocess
import sys
import time
from contextlib import suppress

import psutil

import pagecut

_ROW = (
    "<h2>Section</h2><p>"
    + "Some words, and <a href=#a>a link</a>. " * 9
    + "<ul>"
    + "<li>An item" * 8
    + "</ul>"
)
_DENSE = "<p style='font-size:8px;margin:0'>" + "<b>a</b> " * 100 + "</p>"
PAGES = {
    "usual": _ROW * 20,
    "ten times as long": _ROW * 200,
    "200,000 nodes": _DENSE * 670,
    "ten times fewer": _DENSE * 67,
}


def cpu_seconds() -> float:
    """Of this process and the browser."""
    total = time.process_time()
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(child.cpu_times()[:4])
    return total


def measure(name: str) -> None:
    def archive(body: str) -> bytes:
        part = f"Content-Type: text/html\nContent-Location: http://page.invalid/\n\n<!doctype html>{body}"
        return f"Content-Type: multipart/related; boundary=cut\n\n--cut\n{part}\n\n--cut--\n".encode()

    with pagecut.Segmenter() as segmenter:
        segmenter.segment(archive(_ROW))
        start = cpu_seconds()
        page = segmenter.loader.load(archive(PAGES[name]))
        loaded = cpu_seconds()
        segmenter.segment(page)
        times = f"capture {loaded - start:.2f}, segment {cpu_seconds() - loaded:.2f} CPU-s"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(f"{name}: {page.height:,} px, {len(page.nodes or ()):,} nodes; {times}; own peak {peak:.0f} MB")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        measure(sys.argv[1])
    else:
        for page_name in PAGES:  # each in a process of its own, for its own peak
            subprocess.run([sys.executable, __file__, page_name], check=True)
