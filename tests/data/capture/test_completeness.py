"""A capture that is not the whole page says so, and one that is whole says nothing."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from painted import FILLER, check, document, gap, mark, mhtml, text

from pagecut.data.capture import live
from pagecut.data.capture.browser import CaptureOptions

ARTICLE = f"<main>{FILLER * 8}</main>"
CHROME = '<header><a href="/a">News</a></header><footer>Copyright</footer>'
RULES = "".join(f".c{i}{{margin:0}}" for i in range(60))
STYLED = f'<style>{RULES}</style><div class="c1">{ARTICLE}</div>'
LOST = '<link rel="stylesheet" href="/site.css?v=3">'
ROW = '`<div style="height:40px;${place}">Row ${i}</div>`'


def virtual_list(scroller, place, tail="list.innerHTML = rows"):
    """200 rows of 40 px, of which 25 are in the DOM."""
    return f"""<script>function draw() {{
        const first = {scroller}.scrollTop / 40 | 0; let rows = "";
        for (let i = first; i < Math.min(200, first + 25); i++) {{ const place = {place}; rows += {ROW} }}
        {tail} }}
        addEventListener("scroll", draw, true); draw()</script>"""


PLACED = '<div id="list" style="position:relative;height:8000px"></div>'
PADDED = '<div id="list" style="height:8000px;box-sizing:border-box"></div>'
PAD = "list.style.paddingTop = first * 40 + 'px'; list.innerHTML = rows"
WARNED = {
    "a lost script": (
        '<div id="root"></div><script src="/app.js"></script>',
        "empty shell: .*/app.js did not",
    ),
    "a shell with a header": (f'{CHROME}<main></main><script src="/app.js"></script>', "empty shell"),
    "a failed request": (
        '<p>Loading…</p><script>fetch("/data")</script>',
        "is loading: .*/data did not load",
    ),
    "a spinner": ('<div class="spinner" style="height:40px"></div><script>0</script>', "is loading"),
    "a lost style sheet": (LOST + ARTICLE, r"lacks its style: http://[\d.:]+/site.css did not load$"),
    "a name that only looks harmless": (f'<link rel="stylesheet" href="/silicon.css">{ARTICLE}', "lacks its"),
    "a folder that only looks harmless": (
        f'<link rel="stylesheet" href="/print-shop/main.css">{ARTICLE}',
        "lacks its",
    ),
    "a lost import": (f'<style>@import "/site.css";</style>{ARTICLE}', "lacks its style"),
    "a page for a style sheet": (f'<link rel="stylesheet" href="/fallback">{ARTICLE}', "lacks its style"),
    "the sheet that names the classes": (
        f'{LOST}<style>{RULES}</style><p class="own">Text',
        "lacks its style",
    ),
    "placed rows": (
        PLACED + virtual_list("document.scrollingElement", "`position:absolute;top:${i * 40}px`"),
        "only the rows near",
    ),
    "padded rows": (PADDED + virtual_list("document.scrollingElement", "''", PAD), "only the rows near"),
    "rows in a box": (
        f'{ARTICLE * 5}<div id="box" style="height:300px;overflow:auto">{PADDED}</div>'
        + virtual_list("box", "''", PAD),
        "only the rows near",
    ),
}
WHOLE = {
    "a blocked tracker": f'{mark()}<script src="/track.js"></script><script>fetch("/hit")</script>',
    "print and font styles": '<link rel="stylesheet" media="print" href="/a.css">'
    f'<link rel="alternate stylesheet" title="B" href="/b.css">'
    f'<link rel="stylesheet" href="/fonts.css">{ARTICLE}',
    "one style sheet of several": LOST + STYLED,
    "words about loading": "<h1>Loading docks</h1><a href=/more>Loading...</a><script>0</script>",
    "a widget that loads": f"{ARTICLE}<aside>Loading...</aside><script>0</script>",
    "a hidden sign": f"{mark()}<p hidden>Loading...</p><script>0</script>",
    "blank space": f"{ARTICLE}{gap(5000)}{FILLER}<script>0</script>",
    "a closed shadow root": '<div id="app"></div>'
    '<script>app.attachShadow({mode: "closed"}).append("Text")</script>',
    "a long text": f'<p style="font-size:10px">{"lamp stone ferry " * 6000}',
}


@pytest.fixture
def short_waits(monkeypatch):
    monkeypatch.setattr(live, "_TIMER_WAIT", {True: 0.2, False: 0.2})


@pytest.mark.parametrize(("body", "warning"), WARNED.values(), ids=WARNED)
def test_what_is_missing_is_named(capture, short_waits, body, warning):
    (found,) = capture({"/": document(body), "/fallback": "<p>Any page"}).warnings
    assert re.search(warning, found)


@pytest.mark.parametrize("body", WHOLE.values(), ids=WHOLE)
def test_a_whole_page_has_no_warning(capture, short_waits, body):
    assert capture(document(body)).warnings == []


def test_a_style_sheet_of_another_origin_counts_as_style(capture, serve):
    other = serve({"/a.css": RULES})
    html = document(f'<link rel="stylesheet" href="{other}/a.css">{LOST}<div class="c1">{ARTICLE}</div>')
    assert capture(html, allow_hosts=[other]).warnings == []


def test_an_archive_is_judged_too(loader):
    def warnings(body, parts=()):
        return loader.load(mhtml(document(body), parts=parts)).warnings

    sheet = ("http://other.invalid/a.css", "text/css", "p{margin:0}")
    assert warnings(f'<link rel="stylesheet" href="{sheet[0]}">{ARTICLE}', [sheet]) == []
    assert warnings(LOST + STYLED) == []
    assert warnings(LOST + ARTICLE) == ["the page lacks its style: http://site.invalid/site.css did not load"]
    assert warnings('<div id="root"></div>') == ["the page is an empty shell"]


def test_a_style_sheet_outside_the_folder(loader, tmp_path):
    (tmp_path / "s.css").write_text(".h{display:none}")
    (path := tmp_path / "posts" / "c.html").parent.mkdir()
    path.write_text(f'<link rel="stylesheet" href="../s.css"><p class="h">Hidden</p>{STYLED}')
    (warning,) = loader.load(path).warnings
    assert "../s.css" in warning and "name the folder" in warning
    page = loader.load(path, CaptureOptions(folder=tmp_path))
    assert page.warnings == [] and "Hidden" not in text(page)


def test_late_content_is_waited_for_but_no_stream_or_tracker(loader, serve):
    over = threading.Event()

    def stream(request):
        request.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: application/x-ndjson\r\n\r\n{}\n")
        over.wait()

    fill = f"part.outerHTML = `{mark()}`"
    skeleton = '<div id="part" class="skeleton" style="height:60px"></div>'
    pages = {
        "/timer": f'<p id="part">Loading...</p><script>setTimeout(() => {fill}, 1500)</script>',
        "/request": f'{ARTICLE}{skeleton}<script>fetch("/slow").then(() => {fill})</script>',
        "/stream": f'{ARTICLE}{mark()}<p>Loading…</p><script>fetch("/lines")</script>',
        "/pixel": f'{mark()}<img width="1" height="1" src="/never">',
    }
    others = {
        "/slow": lambda _: time.sleep(7) or "",
        "/lines": stream,
        "/never": lambda _: over.wait() and "",
    }
    site = serve({path: document(body) for path, body in pages.items()} | others)
    try:
        with ThreadPoolExecutor(len(pages)) as pool:
            for page in pool.map(loader.load, [site + path for path in pages]):
                check(page, slack=1)
                assert page.warnings == []
    finally:
        over.set()
