"""Check the reader view of labelled captures with axe-core, and for what scrolls sideways at 320 px.

npm install --no-save axe-core
python benchmarks/reader_view.py captures/modern/dev captures/varied/dev
"""

import argparse
from pathlib import Path

from playwright.sync_api import sync_playwright

from pagecut import Page, render
from pagecut.data.capture.chromium import find_browser
from pagecut.data.datasets.labels import Labels, labelled_folders

CHECK = """async () => {
    for (const fold of document.querySelectorAll("details")) fold.open = true;
    const { violations } = await axe.run({ resultTypes: ["violations"] });
    const over = document.documentElement.scrollWidth - innerWidth;
    const found = violations.map(({ id, nodes }) => `${id} ${nodes[0].html.slice(0, 120)}`);
    return over > 0 ? [...found, `${over} px too wide`] : found;
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captures", nargs="+", type=Path)
    parser.add_argument("--axe", type=Path, default=Path("node_modules/axe-core/axe.min.js"))
    parser.add_argument("--every", type=int, default=1, help="take one page in so many")
    arguments = parser.parse_args()
    folders = [folder for root in arguments.captures for folder in labelled_folders(root)][:: arguments.every]
    passed = 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        context = browser.new_context(viewport={"width": 320, "height": 640}, offline=True)
        for folder in folders:
            with context.new_page() as tab:
                tab.set_content(str(render(Labels.load(folder).on(Page.load(folder)), "reader")))
                tab.evaluate(arguments.axe.read_text("utf-8"))
                faults = tab.evaluate(CHECK)
            passed += not faults
            for fault in faults:
                print(f"{folder.name}: {fault}", flush=True)
    print(f"{passed} of {len(folders)} pages pass")


if __name__ == "__main__":
    main()
