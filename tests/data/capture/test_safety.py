"""What a page may reach, and what is written out. Every address here is a server of the test's own."""

import asyncio
import gzip
import json
import os

import pytest
from painted import FILLER, check, document, mark, mhtml, red_box, text

from pagecut.data.capture import chromium
from pagecut.data.capture.browser import CaptureOptions
from pagecut.data.errors import PagecutError

SECRET = document('<p style="background:#f00">The secret')


def reaching_for(site):
    """Many ways to make a request."""
    return f"""<link rel="stylesheet" href="{site}/css"><link rel="prefetch" href="{site}/prefetch">
        <img src="{site}/image"><iframe src="{site}/"></iframe><script src="{site}/script"></script>
        <script>fetch("{site}/fetch"); navigator.sendBeacon("{site}/beacon"); open("{site}/popup");
        new WebSocket("{site.replace("http", "ws")}/socket");
        new Worker(URL.createObjectURL(new Blob(['fetch("{site}/worker")'])))</script>"""


def written(page, folder):
    page.save(folder)
    return (folder / "capture.json").read_text() + gzip.decompress(
        (folder / "nodes.json.gz").read_bytes()
    ).decode()


def test_a_page_cannot_reach_a_private_address_that_was_not_named(capture, serve):
    private = serve({"/": SECRET})
    aliases = f'<img src="{private.replace("127.0.0.1", "localhost")}/name"><iframe src="/hop"></iframe>'
    page = capture(
        {"/": document(mark() + reaching_for(private) + aliases), "/hop": (302, {"Location": private}, "")}
    )
    assert private.requests == []
    check(page)
    assert "secret" not in text(page)
    assert any("--allow-host" in warning and private[7:] in warning for warning in page.warnings)


def test_a_named_address_can_be_reached(capture, serve):
    private = serve({"/": SECRET})
    page = capture(document(reaching_for(private)), allow_hosts=[private[7:]])
    assert {"/css", "/image", "/script", "/fetch", "/socket", "/worker"} <= {
        path for path, _ in private.requests
    }
    assert "The secret" in text(page)


def test_a_redirect_to_a_private_address_is_refused(capture, serve):
    private = serve({"/": SECRET})
    with pytest.raises(PagecutError, match=r"private address .* needs --allow-host"):
        capture({"/": (302, {"Location": private}, "")})
    assert private.requests == []


def test_a_remote_page_cannot_show_a_file(capture, tmp_path):
    (secret := tmp_path / "secret.html").write_text(SECRET)
    url = secret.as_uri()
    page = capture(document(f'{FILLER}<iframe src="{url}"></iframe><script>location = "{url}"</script>'))
    assert red_box(page.screenshot) is None
    assert "secret" not in text(page)


def test_a_saved_page_reads_its_own_folder_only(loader, tmp_path):
    (folder := tmp_path / "saved" / "page_files").mkdir(parents=True)
    (folder / "frame.html").write_text(document(mark()))
    for name in ("secret.html", "saved-too.html", "saved/.hidden.html"):
        (tmp_path / name).write_text(SECRET)
    (folder / "link.html").symlink_to(tmp_path / "secret.html")
    sources = [
        "page_files/frame.html",
        "../secret.html",
        (tmp_path / "secret.html").as_uri(),
        "../saved-too.html",
    ]
    sources += ["page_files/link.html", "page_files/%2e%2e/%2e%2e/secret.html", ".hidden.html", ".", ".."]
    frames = "".join(f'<iframe src="{source}"></iframe>' for source in sources)
    others = '<object data="../secret.html"></object><embed src="../secret.html">'
    (path := folder.parent / "page.html").write_text(document(frames + others))
    page = loader.load(path)
    check(page)
    assert "secret" not in " ".join(page.nodes.text)


def test_a_saved_page_cannot_move_on_to_another_file(loader, tmp_path):
    (tmp_path / "secret.html").write_text(SECRET)
    (path := tmp_path / "saved" / "page.html").parent.mkdir()
    path.write_text(document(mark() + '<script>onload = () => location = "../secret.html"</script>'))
    check(loader.load(path))


def test_an_archive_reaches_nothing(loader, serve, tmp_path):
    site = serve({"/": SECRET})
    (tmp_path / "secret.html").write_text(SECRET)
    frame = f'<iframe src="{(tmp_path / "secret.html").as_uri()}"></iframe>'
    (path := tmp_path / "page.mhtml").write_bytes(
        mhtml(document(mark() + frame + reaching_for(site)), f"{site}/a")
    )
    check(loader.load(path, CaptureOptions(allow_hosts=[site])))
    assert site.requests == []


def test_offline_makes_no_request(loader, serve):
    site = serve({"/": SECRET})
    options = CaptureOptions(offline=True, allow_hosts=[site])
    check(loader.load(document(mark() + reaching_for(site)).encode(), options))
    with pytest.raises(PagecutError, match="--offline"):
        loader.load(site, options)
    assert site.requests == []


def test_replayed_responses_stand_in_for_the_network(loader, serve):
    site = serve({"/": SECRET})
    stored = {f"{site}/page": ("text/html", document(mark() + reaching_for(site)).encode())}
    check(loader.load(f"{site}/page", CaptureOptions(offline=True, replay=stored.get)))
    assert site.requests == []


def test_logins_work_and_are_never_written_out(loader, serve, tmp_path):
    other = serve({})
    form = '<input value="hunter2"><input type="hidden" value="hunter2"><textarea>hunter2</textarea>'
    link = f'<a href="{other.replace("//", "//ann:hunter2@")}/?token=hunter2" data-key="hunter2">Link</a>'

    def account(request):
        if request.headers["Authorization"] != "Basic YW5uOmh1bnRlcjI=":
            return 401, {"WWW-Authenticate": "Basic"}, ""
        known = request.headers["Cookie"] == "id=hunter2" and request.headers["X-Key"] == "hunter2"
        return (
            document(f'{mark()}{form}{link}<img src="{other}/a"><img src="/hop">') if known else (403, {}, "")
        )

    site = serve({"/": account, "/hop": (302, {"Location": f"{other}/b"}, "")})
    cookie = {"name": "id", "value": "hunter2", "domain": "127.0.0.1", "path": "/"}
    (state := tmp_path / "state.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
    options = CaptureOptions(storage_state=state, headers=["X-Key: hunter2"], allow_hosts=[other])
    page = loader.load(site.replace("//", "//ann:hunter2@") + "/?access_token=hunter2", options)
    check(page)
    assert "hunter2" not in written(page, tmp_path / "capture") + repr(options)
    assert {path: headers["X-Key"] for path, headers in other.requests} == {"/a": None, "/b": None}
    with pytest.raises(PagecutError, match="404") as error:
        loader.load(site.replace("//", "//ann:hunter2@") + "/missing?password=hunter2")
    assert "hunter2" not in str(error.value)


def test_one_page_leaves_no_state_for_the_next(loader, serve):
    site = serve({"/": (200, {"Set-Cookie": "seen=1"}, FILLER)})
    loader.load(site)
    loader.load(site)
    assert [headers["Cookie"] for path, headers in site.requests if path == "/"] == [None, None]


@pytest.mark.parametrize(
    ("user", "setting", "sandbox"), [(0, "", False), (1000, "", True), (1000, "1", False)]
)
def test_the_sandbox_is_on_unless_root_or_turned_off(monkeypatch, user, setting, sandbox):
    class Playwright:
        @property
        def chromium(self):
            return self

        async def launch(self, **settings):
            return settings

    monkeypatch.setenv("PAGECUT_NO_SANDBOX", setting)
    monkeypatch.setattr(os, "geteuid", lambda: user)
    settings = asyncio.run(chromium.launch(Playwright()))
    assert settings["chromium_sandbox"] is sandbox
    assert "--no-sandbox" not in settings["args"]
