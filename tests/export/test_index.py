import pytest
import shapely
from export_pages import AWKWARD, bare
from playwright.sync_api import expect

from pagecut.export.formats import Exporter

PAGES = {
    "javascript:a #1?=é": {"title": AWKWARD},
    "north": {"title": "Tides", "url": "https://tides.example/north"},
    "south": {
        "title": "Tides",
        "url": "https://tides.example/south",
        "warnings": ["A style sheet is missing"],
    },
}


def write(folder, pages):
    exporter = Exporter(folder, "html")
    for name, facts in pages.items():
        exporter.write(name, bare([shapely.box(0, 0, 90, 50)]).model_copy(update=facts))
    failed = [("gone", "https://tides.example/gone", "<b>HTTP 404")]
    return exporter.share([*pages], failed)[0].as_uri()


@pytest.fixture
def index(tab, tmp_path):
    tab.goto(write(tmp_path, PAGES))
    return tab


def test_cards_tell_pages_apart_and_say_what_went_wrong(index):
    expect(index.locator(".card strong")).to_have_text(["gone", AWKWARD, "Tides", "Tides"])
    expect(index.locator(".card .name")).to_have_text(list(PAGES))
    expect(index.locator(".card").last).to_contain_text("https://tides.example/south")
    expect(index.locator(".warning")).to_have_text(
        ["Failed: <b>HTTP 404", "Partial: A style sheet is missing"]
    )
    expect(index.locator(".card img").first).to_have_js_property("naturalWidth", 520)


def test_the_search_narrows_the_cards_and_holds_after_back(index):
    shown = index.locator(".card:visible")
    for words, count in {"TIDES.example": 3, "404": 1, "nowhere": 0, "tides nor": 1}.items():
        index.get_by_role("searchbox").fill(words)
        expect(shown).to_have_count(count)
        expect(index.get_by_text("No page matches")).to_be_visible(visible=not count)
    shown.click()
    expect(index.locator(".row")).to_have_count(1)
    index.go_back()
    expect(index.get_by_role("searchbox")).to_have_value("tides nor")
    expect(shown).to_have_count(1)
    index.get_by_role("searchbox").clear()
    index.get_by_label("Partial").check()
    expect(shown.locator(".name")).to_have_text(["south"])


def test_previous_and_next_follow_the_index_as_it_grows(tab, tmp_path):
    (tmp_path / "index.html").write_text("<p>A site's own")
    tab.goto(write(tmp_path, PAGES))
    write(tmp_path, {"later": {}})
    first, *others = [(tmp_path / f"{name}.viewer.html").as_uri() for name in (*PAGES, "later")]
    tab.locator("a.card").first.click()
    for link, address in [*(("Next page", other) for other in others), ("Previous page", others[1])]:
        tab.get_by_role("link", name=link).click()
        tab.wait_for_url(address)
    tab.go_back()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download").click()
    assert download.value.suggested_filename == "later.json"
    for address, link, name in [(first, "Previous page", "javascript:a"), (others[0], "All pages", "north")]:
        tab.goto(address)
        tab.get_by_role("link", name=link).click()
        expect(tab.locator(".card:target")).to_contain_text(name)
