"""Pages that run scripts, change as they are scrolled, or misbehave."""

import socket
import threading
from io import BytesIO

import pytest
from painted import FILLER, STYLE, TEXT, check, document, gap, mark, red_box, row_of, text
from PIL import Image

from pagecut.data.capture.browser import CaptureOptions
from pagecut.data.capture.injected import InjectedScript
from pagecut.data.errors import PagecutError

PLAIN = document(mark())


def on_sight(name, action):
    watcher = f"new IntersectionObserver(([seen]) => {{ const it = seen.target; {action} }})"
    return f"<script>{watcher}.observe(document.getElementById('{name}'))</script>"


def red_png():
    file = BytesIO()
    Image.new("RGB", (120, 80), "red").save(file, "PNG")
    return file.getvalue()


@pytest.fixture
def never():
    """A page that is not answered before the test is over."""
    over = threading.Event()
    yield lambda _: over.wait() and ""
    over.set()


@pytest.mark.parametrize(
    "image",
    [
        '<img id="mark" loading="lazy" src="/red.png">',
        '<img id="mark">' + on_sight("mark", "if (seen.isIntersecting) it.src = '/red.png'"),
    ],
    ids=["native", "script"],
)
def test_lazy_images_load(capture, image):
    html = document(gap(6000) + image + gap(900), "html{scroll-behavior:smooth}img{display:block}")
    page = capture({"/": html, "/red.png": red_png()})
    assert page.nodes.box[row_of(page)].tolist() == red_box(page.screenshot) == [0, 6000, 120, 6080]


@pytest.mark.parametrize(
    "action",
    [
        "if (seen.isIntersecting) it.className = 'in'",
        "it.className = seen.isIntersecting ? 'in' : ''",
    ],
    ids=["for good", "while in sight"],
)
def test_sections_that_scrolling_reveals(capture, action):
    css = (
        "html{scroll-behavior:smooth}#mark{transition:2s}#mark:not(.in){opacity:0;transform:translateY(40px)}"
    )
    page = capture(document(gap(2500) + mark() + gap(1500) + on_sight("mark", action), css))
    check(page, [0, 2500, 200, 2560])


def test_a_container_is_scrolled_for_what_it_loads(capture):
    load = on_sight("end", f"if (seen.isIntersecting) it.innerHTML = `{mark()}`")
    pane = f'<div style="height:100vh;overflow:auto">{gap(2500)}<div id="end"></div>{gap(99)}</div>'
    check(capture(document(pane + load)), [0, 2500, 200, 2560])


def test_endless_scroll_stops_and_says_so(capture):
    more = f"document.body.insertAdjacentHTML('beforeend', `{gap(7000)}`)"
    script = f"<script>onscroll = () => {{ if (scrollY + 900 > document.body.offsetHeight) {more} }}</script>"
    page = capture(document(mark() + gap(1500) + script), width=400)
    assert page.height == 20_000
    assert page.warnings == ["the page goes on below 20,000 px, where the capture stops"]
    check(page)


def test_a_long_page_that_ends_is_kept_whole(capture):
    page = capture(document(gap(21_000) + mark()), width=400)
    check(page, [0, 21_000, 200, 21_060])
    assert not page.warnings


def test_a_layout_that_keeps_shifting(capture):
    move = "pad.style.height = (performance.now() % 600 | 0) + 'px'"
    script = f"setInterval(() => {move}, 3); (function frame() {{ {move}; requestAnimationFrame(frame) }})()"
    check(capture(document(f'<div id="pad"></div>{mark()}<script>{script}</script>')))


def test_a_header_that_changes_on_scroll_is_as_at_the_top(capture):
    script = "<script>onscroll = () => mark.style.top = scrollY ? '-60px' : '0'</script>"
    check(capture(document(mark("position:fixed;top:0;transition:1s") + gap(2500) + script)), [0, 0, 200, 60])


def test_content_that_a_script_fetches(capture):
    script = "<script>fetch('/part').then(r => r.text()).then(t => document.body.innerHTML = t)</script>"
    check(capture({"/": document(script), "/part": mark()}))


@pytest.mark.parametrize(
    ("dialog", "lock"),
    [
        ("<dialog id=d>We use cookies</dialog><script>d.showModal()</script>", "body{overflow:hidden}"),
        ('<div style="position:fixed;bottom:0">We use cookies</div>', "body{position:fixed;width:100%}"),
        (
            '<div style="position:fixed;bottom:0">We use cookies</div>',
            "html,body{height:100%;overflow:hidden}",
        ),
    ],
    ids=["modal", "fixed body", "clipped body"],
)
def test_the_page_under_a_dialog_is_captured(capture, dialog, lock):
    page = capture(document(f'<main aria-hidden="true">{gap(2000)}{mark()}</main>{dialog}', lock))
    check(page, [0, 2000, 200, 2060])
    assert "We use cookies" in text(page)


def test_a_network_that_never_goes_idle(capture, never):
    script = "<script>fetch('/never'); setInterval(() => fetch('/beat'), 50)</script>"
    page = capture({"/": document(mark() + '<img src="/never">' + script), "/never": never}, timeout=16)
    check(page)
    assert "the page had not finished loading" in page.warnings


def test_a_script_that_never_ends(capture):
    page = capture(document(mark() + "<script>for (;;);</script>"), timeout=12)
    check(page)
    assert "a script did not end and was stopped" in page.warnings


def test_the_page_sees_no_resize_and_its_noscript_is_not_painted(capture):
    fallback = f'<noscript style="color:#f00;font-size:40px">{FILLER}</noscript>'
    script = "<script>onresize = () => innerWidth < 1366 && mark.remove()</script>"
    css = "@media(max-width:900px){body{display:none}}"
    again = "document.body.style.display = 'grid'"  # which makes Chromium decide anew what has a box
    page = capture(document(fallback + mark() + gap(2000) + script, css), script=again)
    check(page, [0, 0, 200, 60])
    assert not page.warnings


def test_a_page_without_scripts_is_not_scrolled_but_has_its_lazy_images(capture, monkeypatch):
    called, call = [], InjectedScript.call
    monkeypatch.setattr(InjectedScript, "call", lambda *given: called.append(given[1]) or call(*given))
    image = '<img id="mark" loading="lazy" src="/red.png" style="display:block">'
    shadow = f'<div><template shadowrootmode="open">{image}</template></div>'
    data = '<script type="application/ld+json">{}</script>'
    page = capture({"/": document(data + gap(9000) + shadow), "/red.png": red_png()})
    assert red_box(page.screenshot) == [0, 9000, 120, 9080]
    assert "scrollDown" not in called


def test_the_viewport_of_a_link_into_a_page(loader, serve):
    site = serve({"/": document(FILLER + gap(3000) + mark() + gap(3000))})
    page = loader.load(f"{site}/#mark", CaptureOptions(viewport=True))
    assert (page.height, text(page)) == (768, TEXT)
    check(page, [0, 0, 200, 60], slack=1)


def test_alerts_and_popups(capture):
    script = "alert(1); confirm(2); prompt(3); open('/other'); onbeforeunload = () => 'Stay'"
    check(capture({"/": document(f"<script>{script}</script>{mark()}"), "/other": FILLER}))


def test_a_page_that_replaces_builtins(capture):
    script = (
        "getComputedStyle = scrollTo = Array.prototype.map = JSON.stringify = requestAnimationFrame = null"
    )
    check(capture(document(f"<script>{script}</script>{gap(1000)}{mark()}")))


@pytest.mark.parametrize(
    "first",
    [
        (302, {"Location": "/next"}, ""),
        '<meta http-equiv="refresh" content="1; url=/next">Moving',
        "<script>location.replace('/next')</script>",
    ],
    ids=["status", "meta", "script"],
)
def test_redirects_are_followed(capture, first):
    page = capture({"/": first, "/next": PLAIN})
    check(page)
    assert page.url.endswith("/next")


def test_a_page_that_refreshes_itself_for_ever(capture):
    check(capture(document(f'<meta http-equiv="refresh" content="0">{mark()}')))


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((404, {}, PLAIN), "answered 404"),
        ((503, {}, ""), "answered 503"),
        ((302, {"Location": "/"}, ""), "redirects"),
        ((200, {"Content-Disposition": "attachment"}, "data"), "a download"),
        ((200, {"Content-Type": "application/pdf"}, "%PDF-1.4"), "a PDF|a download"),
        ((204, {}, ""), "answered 204"),
        ((200, {"Content-Type": "application/rss+xml"}, "<rss/>"), "a feed or sitemap"),
        ((200, {"Content-Type": "text/xml"}, "<urlset><url/></urlset>"), "a feed or sitemap"),
    ],
    ids=["404", "503", "loop", "download", "pdf", "no content", "feed", "sitemap"],
)
def test_what_is_no_page_is_refused_in_one_line(capture, reply, cause):
    with pytest.raises(PagecutError, match=rf"^http://127[^\n]*({cause})[^\n]*$"):
        capture({"/": reply})


def test_a_server_that_never_answers(capture, never):
    with pytest.raises(PagecutError, match="no answer in 1 s"):
        capture({"/": never}, timeout=2)


def test_a_closed_port(loader):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(PagecutError, match=r"cannot be reached \(connection refused\)"):
            loader.load(f"127.0.0.1:{unused.getsockname()[1]}")


def test_the_users_script_runs_before_the_capture(loader, serve):
    site = serve({"/": document(f'<div id="mark">{TEXT}</div>')})
    check(loader.load(site, CaptureOptions(script=f"mark.style = '{STYLE}'")))
    with pytest.raises(PagecutError, match="nothing is not defined"):
        loader.load(site, CaptureOptions(script="nothing()"))
