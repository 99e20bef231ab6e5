"""How often the scale of a bare screenshot is inferred rightly, on real pages shown on emulated devices.

python benchmarks/screenshot_scale.py DATA/modern/dev [--every 3]
"""

import argparse
from base64 import b64decode
from collections import Counter
from pathlib import Path

from playwright.sync_api import sync_playwright

from pagecut.data.capture.chromium import find_browser
from pagecut.data.datasets.labels import labelled_folders
from pagecut.data.images import read_image
from pagecut.data.scale import infer_scale

# Width in CSS pixels, and scale. Most have a twin of the same width in pixels, or no usual width.
DEVICES = ((2560, 1), (1280, 2), (1170, 1), (390, 3), (1111, 2), (1920, 1), (1536, 1.25), (375, 2))
_HEIGHT = 1500  # CSS pixels from the top of each page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, help="use every Nth page")
    options = parser.parse_args()
    found = {device: Counter[float]() for device in DEVICES}
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=find_browser()).new_page(
            no_viewport=True, offline=True
        )
        session = tab.context.new_cdp_session(tab)
        for folder in labelled_folders(options.folder)[:: options.every]:
            tab.goto((folder / "page.mhtml").resolve().as_uri(), timeout=0)
            for width, scale in DEVICES:
                device = {"width": width, "height": _HEIGHT, "deviceScaleFactor": scale, "mobile": False}
                session.send("Emulation.setDeviceMetricsOverride", device)
                shot = session.send("Page.captureScreenshot", {"optimizeForSpeed": True})
                found[width, scale][infer_scale(read_image(b64decode(shot["data"])))] += 1
    for (width, scale), counts in found.items():
        print(f"{width} px at {scale}: {counts[scale]} of {counts.total()} right, {dict(counts)}")


if __name__ == "__main__":
    main()
