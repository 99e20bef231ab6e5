"""Raw fetches, WARC files and saved pages, read under a hand-written rule so that no browser starts."""

import gzip
import time
from base64 import b64encode

import pytest
from extraction_sites import paths, write_warc

from pagecut import Extractor, PagecutError
from pagecut.data.sources import raw

HTML = "<!doctype html><title>T</title><main>Some <a href='next'>words</a></main>"


@pytest.fixture
def reader(tmp_path):
    opened = []

    def start(**options):
        opened.append(Extractor(tmp_path / "rules.sqlite", site="test", **options))
        opened[-1].rules.add("test", keep=["main"])
        return opened[-1]

    yield start
    for extractor in opened:
        extractor.close()


def to(url):
    return 302, {"Location": url}, ""


def test_redirects_compression_and_the_servers_charset(reader, serve):
    headers = {"Content-Type": "text/html; charset=koi8-r", "Content-Encoding": "gzip"}
    content = gzip.compress(HTML.replace("Some", "Привет").encode("koi8-r"))
    site = serve({"/": to("/a/b"), "/a/b": (200, headers, content)})
    result = reader().extract(site)
    assert (result.markdown, result.url) == (f"Привет [words]({site}/a/next)\n", f"{site}/a/b")


def test_offline_makes_no_request(reader, serve):
    site = serve({"/": HTML})
    with pytest.raises(PagecutError, match="--offline"):
        reader(offline=True).extract(site)
    assert site.requests == []


def test_a_redirect_to_a_private_address_needs_allowing(reader, serve):
    inner = serve({"/": HTML})
    site = serve({"/": to(inner)})
    extractor = reader()
    assert extractor.extract(inner).path == "rule"  # named by the user, for this input alone
    with pytest.raises(PagecutError, match="--allow-host"):
        extractor.extract(site)
    assert len(inner.requests) == 1
    assert reader(allow_hosts=[inner.removeprefix("http://")]).extract(site).path == "rule"


def test_a_redirect_cannot_read_a_file(reader, serve, tmp_path):
    (tmp_path / "own.html").write_text(HTML)
    with pytest.raises(PagecutError, match="not a web address"):
        reader().extract(serve({"/": to((tmp_path / "own.html").as_uri())}))


def test_secrets_reach_their_own_origin_and_no_record(reader, serve):
    other = serve({"/": HTML})
    site = serve({"/": to(other), "/own": HTML})
    extractor = reader(headers=["X-Key: open-sesame"], allow_hosts=[other.removeprefix("http://")])
    login = site.replace("//", "//ann:open-sesame@")
    results = list(extractor.extract_all([f"{login}/", f"{login}/own?token=open-sesame", f"{login}/gone"]))
    assert paths(results) == "rrx"
    for _, headers in site.requests:
        assert headers["Authorization"] == "Basic " + b64encode(b"ann:open-sesame").decode()
        assert headers["X-Key"] == "open-sesame"
    assert not {"authorization", "x-key"} & {name.lower() for name in other.requests[0][1]}
    assert "sesame" not in str([(result.facts, result.name) for result in results]) + results[1].markdown


def test_the_cookies_of_a_storage_state_go_to_their_own_host(reader, serve):
    site = serve({"/": HTML})
    cookies = [
        {"name": "a", "value": "1", "domain": "127.0.0.1"},
        {"name": "b", "value": "2", "domain": ".x.test"},
    ]
    reader(storage_state={"cookies": cookies}).extract(site)
    assert site.requests[0][1]["Cookie"] == "a=1"


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((404, {}, HTML), "answered 404"),
        ((200, {"Content-Type": "application/pdf"}, "%PDF"), "not a web page"),
        ((200, {"Content-Length": 500}, HTML), "cannot be reached"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 3_000_000)), "larger than the limit"),
        (to("/"), "redirects more than"),
        (lambda _: time.sleep(3) or HTML, "--timeout"),
    ],
    ids=["missing", "pdf", "cut short", "too large", "loop", "slow"],
)
def test_a_bad_reply_fails_alone(reader, serve, monkeypatch, reply, message):
    monkeypatch.setattr(raw, "MAX_BYTES", 10**6)
    site = serve({"/": reply, "/good": HTML})
    bad, good = reader(timeout=2).extract_all([site, f"{site}/good"])
    assert message in bad.error
    assert good.text == "Some words\n"


@pytest.mark.parametrize("name", ["crawl.warc", "crawl.warc.gz"])
def test_a_warc_gives_its_pages_under_distinct_names(reader, tmp_path, name):
    replies = {f"http://a.test/{path}": ("text/html", HTML) for path in ("x/y", "x-y")}
    write_warc(tmp_path / name, replies | {"http://a.test/s.css": ("text/css", "")})
    results = list(reader(offline=True).extract_all(tmp_path))
    assert [(one.url, one.name) for one in results] == [
        ("http://a.test/x/y", "a.test-x-y"),
        ("http://a.test/x-y", "a.test-x-y-2"),
    ]


@pytest.mark.parametrize("name", ["crawl.warc", "crawl.warc.gz"])
@pytest.mark.parametrize("lost", [40, 300])
def test_a_cut_warc_keeps_its_whole_pages_and_says_so(reader, tmp_path, name, lost):
    archive = write_warc(tmp_path / name, {f"http://a.test/{one}": ("text/html", HTML) for one in "ab"})
    archive.write_bytes(archive.read_bytes()[:-lost])
    first, *rest = reader().extract_all(archive)
    assert first.path == "rule"
    assert {"cut short" in result.error for result in rest} == {True}


def test_files_that_are_no_pages_fail_alone(reader, tmp_path):
    files = {"a.warc": b"nonsense", "b.png": b"\x89PNG", "c.html": HTML.encode()}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    results = list(reader().extract_all([tmp_path / name for name in (*files, "d.html")]))
    assert paths(results) == "xxrx"
    assert "no such file" in results[3].error


def test_a_saved_page_belongs_to_the_site_that_it_came_from(tmp_path):
    mhtml = (
        "Snapshot-Content-Location: https://www.a.test/p\r\n"
        "Content-Type: multipart/related; boundary=b\r\n\r\n"
        "--b\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
        "<main>caf=C3=A9</main>\r\n--b--\r\n"
    )
    (tmp_path / "a.mhtml").write_bytes(mhtml.encode())
    (tmp_path / "b.html").write_text('<link rel="canonical" href="https://a.test/q"><main>tea</main>')
    with Extractor(tmp_path / "rules.sqlite") as extractor:
        extractor.rules.add("a.test", keep=["main"])
        assert [result.text for result in extractor.extract_all(tmp_path)] == ["café\n", "tea\n"]
