"""Whether the bars of real browsers lie in no block, and the page's own top stays.

    unshare --net python benchmarks/browser_bars.py captures/modern/dev --shots CACHE

It needs Xvfb, xdotool, chromium and firefox-esr. `unshare` keeps the browsers off the network. Each shows the
captures' pictures in turn, after a magenta page that tells where its viewport is.
"""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageGrab

import pagecut
from pagecut.data.datasets.labels import Labels, labelled_folders

_DISPLAY, _PAGES = ":77", 10
_SLACK = 8  # pixels by which a block may reach into the bars
_CHROMIUM = ["chromium", "--no-first-run", "--disable-gpu", *["--no-sandbox"] * (os.geteuid() == 0)]
# As root, Chromium shows a warning bar unless it is given --test-type.
# Each browser's screen, and its command but for the profile's folder and the page.
_BROWSERS = {
    "chromium": ("1381x900", [*_CHROMIUM, "--test-type", "--window-position=0,0", "--window-size=1381,900"]),
    "chromium-with-a-warning-bar": (
        "1381x900",
        [*_CHROMIUM, "--window-position=0,0", "--window-size=1381,900"],
    ),
    "chromium-dark-on-desktop": (
        "1600x1000",
        [
            *_CHROMIUM,
            "--test-type",
            "--force-dark-mode",
            "--window-position=110,60",
            "--window-size=1389,880",
        ],
    ),
    "firefox": ("1366x900", ["firefox-esr", "--width", "1366", "--height", "900"]),
}
_SLIDES = """<!doctype html><title>A saved page</title>
<body style="margin:0;min-height:3000px;overflow-x:hidden;background:#f0f">
<img><script>const pictures = %s; onclick = () => {
document.body.style.background = "#fff"; document.images[0].src = pictures.shift() }</script>"""


def take(browser: str, folders: list[Path], shots: Path) -> None:
    (size, command), environment = _BROWSERS[browser], os.environ | {"DISPLAY": _DISPLAY}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": environment}
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        slides = Path(profile, "page.html")
        slides.write_text(
            _SLIDES % json.dumps([(folder / "screenshot.png").resolve().as_uri() for folder in folders])
        )
        Path(profile, "user.js").write_text('user_pref("termsofuse.bypassNotification", true);')
        started = [subprocess.Popen(["Xvfb", _DISPLAY, "-screen", "0", f"{size}x24"], **quiet)]
        try:
            time.sleep(3)
            own = [f"--user-data-dir={profile}"] if command[0] == "chromium" else ["--profile", profile]
            started.append(subprocess.Popen([*command, *own, slides.as_uri()], **quiet))
            for _ in range(60):
                time.sleep(2)
                if _magenta(ImageGrab.grab(xdisplay=_DISPLAY)).mean() > 0.4:
                    break
            time.sleep(5)
            shots.mkdir(parents=True, exist_ok=True)
            ImageGrab.grab(xdisplay=_DISPLAY).save(shots / "viewport.png")
            for folder in folders:
                subprocess.run(["xdotool", "mousemove", "700", "600", "click", "1"], check=True, **quiet)
                time.sleep(3)
                ImageGrab.grab(xdisplay=_DISPLAY).save(shots / f"{folder.name}.jpg", quality=85)
        finally:
            for process in reversed(started):
                process.terminate()
                process.wait()


def _magenta(picture: object) -> np.ndarray:
    return (np.asarray(picture)[..., :3] == (255, 0, 255)).all(2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("captures", type=Path)
    parser.add_argument("--shots", type=Path, required=True)
    parser.add_argument("--weights", type=Path)
    arguments = parser.parse_args()
    pages, segmenter = labelled_folders(arguments.captures), pagecut.Segmenter(weights=arguments.weights)
    for index, browser in enumerate(_BROWSERS):
        folders, shots = pages[index :: len(_BROWSERS)][:_PAGES], arguments.shots / browser
        if not shots.exists():
            take(browser, folders, shots)
        rows, columns = np.nonzero(_magenta(Image.open(shots / "viewport.png")))
        corner, end = np.array([columns.min(), rows.min()]), np.array([columns.max(), rows.max()]) + 1
        clear = stays = 0
        for folder in folders:
            boxes = np.array([block.box for block in segmenter.segment(shots / f"{folder.name}.jpg").blocks])
            clear += (boxes[:, :2] >= corner - _SLACK).all() and (boxes[:, 2:] <= end + _SLACK).all()
            true = Labels.load(folder).on(pagecut.Page.load(folder)).blocks
            stays += boxes[:, 1].min() - corner[1] < min(block.box[1] + block.box[3] for block in true) / 2
        print(
            f"{browser}: of {len(folders)}, {clear} have no block on the bars, and {stays} keep their first"
        )


if __name__ == "__main__":
    main()
