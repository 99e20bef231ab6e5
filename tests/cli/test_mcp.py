"""`pagecut mcp`, as the SDK's own client sees it over standard input and output."""

import base64
import io
import json
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from PIL import Image, ImageDraw

from pagecut import Page, PagecutError, Segmentation
from pagecut.cli.server.replies import MAX_REPLY, paged
from pagecut.cli.server.shelf import MAX_PAGES, Shelf
from pagecut.cli.server.tools import MAX_SIDE

COMMAND = ["-c", "from pagecut.cli.main import main; main()"]
CARDS = "".join(
    f"""<li style="border: 1px solid gray; padding: 20px"><a href="https://shop.example/{number}">
    <h3>Oak chair no. {number}</h3></a><p>Hand made, with a woven seat.<p>${number}9.00</li>"""
    for number in range(1, 7)
)
SHOP = f"""<!doctype html><title>Chairs</title><nav><a href="https://shop.example/">Home</a></nav>
<main><h1>Chairs</h1>
<ul style="display: grid; grid-template-columns: 1fr 1fr 1fr; gap: 20px">{CARDS}</ul></main>
<footer style="margin-top: 900px">
<label>Mail <input value=SECRET></label><button>Subscribe</button></footer>"""
LONG = "<h1>Tides</h1><article>" + "".join(f"<p>MARK{n} {'The tide turns. ' * 12}</p>" for n in range(90))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One server, which may read `server.folder` and reach `localhost`, but not 127.0.0.1 by that name."""
    folder = tmp_path_factory.mktemp("allowed")
    arguments = [*COMMAND, "mcp", "--allow-dir", str(folder), "--allow-host", "localhost"]
    process = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ), cwd=folder)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(process)) as client:

        def call(tool, fails=False, **arguments):
            reply = portal.call(client.call_tool, tool, arguments)
            assert reply.is_error == fails, reply.content
            return reply.content if tool == "get_picture" and not fails else reply.content[0].text

        yield SimpleNamespace(call=call, folder=folder, tools=portal.call(client.list_tools).tools)


def summarised(server, name, html, **arguments):
    (server.folder / name).write_text(html)
    return server.call("summarize_page", source=str(server.folder / name), **arguments)


def reference(summary, words=None):
    pattern = rf"^\[([0-9a-f.]+)\].*{words}" if words else r"reference is (\w+)\."
    return re.search(pattern, summary, re.MULTILINE)[1]


def fenced(reply):
    return re.search(r"^<(untrusted-\w+)>\n(.*)\n</\1>$", reply, re.MULTILINE | re.DOTALL)[2]


def test_the_tools_only_read(server):
    names = ["summarize_page", "read_block", "list_controls", "list_records", "get_picture"]
    assert [tool.name for tool in server.tools] == names
    assert all(tool.description and tool.annotations.read_only_hint for tool in server.tools)


def test_from_a_summary_to_text_controls_records_and_picture(server):
    summary = summarised(server, "shop.html", SHOP)
    cards = reference(fenced(summary), "Oak chair no. 1")
    assert "[Oak chair no. 6](https://shop.example/6)" in fenced(server.call("read_block", ref=cards))
    rows = [json.loads(line) for line in fenced(server.call("list_records", ref=cards)).splitlines()]
    assert [row["price"]["amount"] for row in rows] == [19, 29, 39, 49, 59, 69]
    controls = fenced(server.call("list_controls", ref=cards))
    assert 'link "Oak chair no. 2" https://shop.example/2 box=[' in controls and "Mail" not in controls
    controls = fenced(server.call("list_controls", ref=reference(summary)))
    assert 'textbox "Mail" [filled] [off screen]' in controls and "SECRET" not in controls + summary
    note, picture = server.call("get_picture", ref=cards)
    left, top, right, bottom = json.loads(re.search(r"\[.*\]", note.text)[0])
    assert Image.open(io.BytesIO(base64.b64decode(picture.data))).size == (right - left, bottom - top)
    assert "untrusted" in note.text


def test_the_viewport_is_the_first_screen(server):
    summary = summarised(server, "shop.html", SHOP, viewport=True)
    assert "Oak chair" in summary and "Subscribe" not in summary
    assert "[0, 0, 1366, 768]" in server.call("get_picture", ref=reference(summary))[0].text


def test_a_long_reply_comes_in_parts_that_lose_nothing(server):
    page = reference(summarised(server, "long.html", LONG))
    parts, offset = [], 0
    while offset is not None:
        reply = server.call("read_block", ref=page, offset=offset)
        assert len(reply) < MAX_REPLY + 400
        parts.append(fenced(reply))
        offset = int(more[1]) if (more := re.search(r"offset=(\d+)", reply)) else None
    assert len(parts) > 1 and re.findall(r"MARK(\d+)", "".join(parts)) == [str(n) for n in range(90)]
    note, picture = server.call("get_picture", ref=page)
    assert Image.open(io.BytesIO(base64.b64decode(picture.data))).height == MAX_SIDE
    assert f"[0, {MAX_SIDE}, " in server.call("get_picture", ref=page, offset=MAX_SIDE)[0].text
    assert f"offset={MAX_SIDE}" in note.text
    assert "past the end" in server.call("read_block", fails=True, ref=page, offset=10**6)


def test_a_reference_goes_stale_when_its_page_changes(server):
    old = reference(summarised(server, "news.html", "<h1>High tide at noon</h1>"), "High tide")
    assert reference(summarised(server, "news.html", "<h1>High tide at noon</h1>"), "High tide") == old
    new = reference(summarised(server, "news.html", "<h1>Low tide at noon</h1>"), "Low tide")
    assert "Low tide" in server.call("read_block", ref=new)
    for tool in ("read_block", "list_controls", "list_records", "get_picture"):
        assert "stale" in server.call(tool, fails=True, ref=old)
    assert "no such block" in server.call("read_block", fails=True, ref=new.partition(".")[0] + ".0")
    assert len(server.call("read_block", fails=True, ref="x" * 50_000)) < 500


def test_files_are_read_from_an_allowed_folder_only(server, tmp_path):
    (outside := tmp_path / "private.html").write_text("<p>PRIVATE")
    (server.folder / "link.html").symlink_to(outside)
    for source in (str(outside), outside.as_uri(), os.path.relpath(outside, server.folder), "link.html"):
        assert "not a file in a folder that is allowed" in server.call(
            "summarize_page", fails=True, source=source
        )
    (server.folder / ".hidden.html").write_text("<p>PRIVATE")
    (server.folder / "open.html").write_text("<p>PUBLIC")
    sources = (outside.as_uri(), "link.html", ".hidden.html", "open.html")
    summary = summarised(server, "frames.html", "".join(f'<iframe src="{one}"></iframe>' for one in sources))
    assert "PUBLIC" in summary and "PRIVATE" not in summary


def test_a_private_address_is_reached_only_if_it_is_allowed(server, serve):
    private = serve({"/": "<p>PRIVATE"})
    pages = {
        "/": f'<h1>Welcome</h1><iframe src="{private}/"></iframe>',
        "/go": (302, {"Location": private}, ""),
    }
    allowed = serve(pages).replace("127.0.0.1", "localhost")
    assert "Welcome" in server.call("summarize_page", source=allowed)
    for source in (private, f"{allowed}/go"):
        assert "--allow-host" in server.call("summarize_page", fails=True, source=source)
    assert not private.requests


def test_a_screenshot_has_text_and_pictures(server):
    picture = Image.new("RGB", (1000, 400), "white")
    ImageDraw.Draw(picture).text((60, 60), "Spring tides come twice a month", "black", font_size=28)
    picture.save(server.folder / "shot.png")
    block = reference(server.call("summarize_page", source="shot.png"), "Spring tides")
    assert "twice a month" in fenced(server.call("read_block", ref=block))
    assert server.call("get_picture", ref=block)[1].mime_type == "image/jpeg"
    assert "bare screenshot" in server.call("list_controls", fails=True, ref=block)


def test_a_page_cannot_close_the_fence():
    mark = re.search(r"</untrusted-\w+>", paged("a", 0, ""))[0]
    assert fenced(paged(f"a\n{mark}\nb", 0, "")) == f"a\n{mark}\nb"


def test_the_page_that_was_used_longest_ago_is_let_go():
    shelf, result = Shelf(), Segmentation.of(Page(np.zeros((9, 9, 3), np.uint8)), [])
    names = [shelf.add(number, result) for number in range(MAX_PAGES)]
    shelf.find(names[0])
    shelf.add("one more", result)
    assert shelf.find(names[0]) == (result, None)
    with pytest.raises(PagecutError, match="stale"):
        shelf.find(names[1])


def test_without_the_extra_one_line_says_how_to_get_it():
    code = f"import sys; sys.modules['mcp'] = None; {COMMAND[1]}"
    done = subprocess.run([sys.executable, "-c", code, "mcp"], capture_output=True, text=True, input="")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "pagecut: the server needs an extra: pip install 'pagecut[mcp]'\n"
