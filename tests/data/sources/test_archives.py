"""WARC, HAR and MHTML files, and saved pages that are not what their names say."""

import gzip
import sys
import zlib
from base64 import b64encode

import brotli
import pytest
from archived import HTML, exchange, har, http, record, warc
from painted import mhtml, text

from pagecut import PagecutError
from pagecut.data.capture.options import CaptureOptions
from pagecut.data.sources.listing import expand
from pagecut.data.sources.pages import Pages

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

WORDS = "Café words, long enough to be a page"
LAST = record(http(), "last")
WHOLE = http()
CHUNKED = b"a;x=1\r\n" + HTML[:10] + b"\r\n%X\r\n" % (len(HTML) - 10) + HTML[10:] + b"\r\n0\r\n\r\n"


def read(path, content):
    """For each page, its HTML or why it has none."""
    path.write_bytes(content)
    found = Pages(CaptureOptions(offline=True)).read([path])
    return [str(one.page) if isinstance(one.page, Exception) else one.page.html for one in found]


def segments(total):
    return [
        record(WHOLE[:70], record_id="<a>", segment_number=1),
        record(WHOLE[70:90], type="continuation", segment_origin_id="<a>", segment_number=2),
        record(
            WHOLE[90:],
            "",
            "continuation",
            segment_origin_id="<a>",
            segment_number=3,
            segment_total_length=total,
        ),
    ]


GOOD = {
    "gzip": [record(http(gzip.compress(HTML), "Content-Encoding: GZIP"))],
    "br": [record(http(brotli.compress(HTML), "Content-Encoding: br"))],
    "zstd": [record(http(zstd.compress(HTML), "Content-Encoding: zstd"))],
    "deflate": [record(http(zlib.compress(HTML), "Content-Encoding: deflate"))],
    "bare deflate": [record(http(zlib.compress(HTML, wbits=-15), "Content-Encoding: deflate"))],
    "two codings": [record(http(brotli.compress(gzip.compress(HTML)), "Content-Encoding: gzip, br"))],
    "stored decoded": [record(http(HTML, "Content-Encoding: gzip", "Transfer-Encoding: chunked"))],
    "chunked": [record(http(CHUNKED, "Transfer-Encoding: Chunked"))],
    "early hints": [record(http(b"", status="103 Early Hints", type="") + WHOLE)],
    "identified": [record(http(type=""), identified_payload_type="text/html")],
    "no type": [record(http(type=""))],
    "bad redirect": [record(http(b"", "Location: http://[a:x/", status="301 Moved"), "b"), record(WHOLE)],
    "segments": segments(len(WHOLE)),
}
BAD = {
    "cut gzip": ([record(http(gzip.compress(HTML)[:-20], "Content-Encoding: gzip"))], "gzip compression"),
    "cut br": ([record(http(brotli.compress(HTML)[:-9], "Content-Encoding: br"))], "br compression"),
    "cut zstd": ([record(http(zstd.compress(HTML)[:-9], "Content-Encoding: zstd"))], "zstd compression"),
    "unknown coding": ([record(http(b"\x1f\x9d", "Content-Encoding: compress"))], "'compress'"),
    "untold coding": ([record(http(zstd.compress(HTML * 9)))], "binary"),
    "cut chunks": ([record(http(CHUNKED[:-30], "Transfer-Encoding: chunked"))], "cut short"),
    "cut body": ([record(http(HTML[:40], "Content-Length: 99"))], "cut short"),
    "truncated": ([record(WHOLE, truncated="length")], "cut short"),
    "lost segment": (segments(0)[:2], "segments"),
    "lost original": ([record(http(b""), type="revisit", refers_to="<gone>")], "revisit"),
    "bad port": ([record(WHOLE, target_uri="http://a.test:x/")], "not a valid address"),
    "no HTTP": ([record(b"rubbish")], "no HTTP response"),
    "wrong length": ([record(WHOLE).replace(b"Length: 1", b"Length: ")], "damaged"),
    "rubbish": ([b"rubbish\r\n"], "not a readable"),
}


@pytest.mark.parametrize("name", GOOD)
def test_a_warc_record_gives_its_page(tmp_path, name):
    for packed in (True, False):
        assert read(tmp_path / f"{packed}.warc", warc([*GOOD[name], LAST], packed)) == [HTML, HTML]


@pytest.mark.parametrize("name", BAD)
def test_a_bad_warc_record_fails_alone(tmp_path, name):
    records, cause = BAD[name]
    for packed in (True, False):
        first, bad, last = read(
            tmp_path / f"{packed}.warc", warc([record(WHOLE, "1"), *records, LAST], packed)
        )
        assert (first, cause in bad, last) == (HTML, True, HTML)


def test_damaged_gzip_and_gzip_as_a_whole(tmp_path):
    first, other = warc([record(WHOLE)]), warc([LAST])
    bad, last = read(tmp_path / "a.warc.gz", first[:40] + bytes(9) + first[49:] + other)
    assert (isinstance(bad, str), last) == (True, HTML)
    assert read(tmp_path / "b.warc.gz", gzip.compress(record(WHOLE) + LAST)) == [HTML, HTML]


def test_a_revisit_is_the_version_that_it_refers_to(tmp_path):
    records = [
        record(http(b"<p>old"), record_id="<old>", payload_digest="sha1:A", date="2020"),
        record(http(b"<p>new"), payload_digest="sha1:B"),
        record(http(b""), "b", "revisit", refers_to="<old>"),
        record(b"", "c", "revisit", payload_digest="sha1:A"),
        record(http(b""), "d", "revisit", refers_to_target_uri="http://a.test/", refers_to_date="2020"),
        record(http(b"", status="304 Not Modified", type=""), "", "revisit"),
    ]
    assert read(tmp_path / "a.warc", warc(records)) == [b"<p>old", b"<p>new", *[b"<p>old"] * 3, b"<p>new"]


def test_a_har_gives_its_documents(tmp_path):
    entries = [
        exchange("a", HTML.decode(), "text/html; charset=latin-1"),
        exchange("part", "<p>Fetched by a script", use="xhr"),
        exchange("b", b64encode(HTML).decode(), encoding="base64"),
        exchange("c", None),
        {"request": 1},
    ]
    a, b, c, damaged = read(tmp_path / "a.json", har(*entries).encode("utf-8-sig"))
    assert (a, b, "with content" in c, "entry 5" in damaged) == (HTML, HTML, True, True)


def test_archived_pages_are_rendered_with_their_styles(loader, tmp_path):
    html, css = HTML + b'<link rel="stylesheet" href="s.css?v=Ab12Cd34Ef56"><i>Hidden</i>', b"i{display:none}"
    style = record(
        http(brotli.compress(css), "Content-Encoding: br", type="text/css"), "s.css?v=Ab12Cd34Ef56"
    )
    (tmp_path / "a.warc.gz").write_bytes(
        warc([*GOOD["bad redirect"][:1], record(http(html), "?sig=hush"), style])
    )
    sheet = exchange("s.css?v=Ab12Cd34Ef56", css.decode(), "text/css", use="stylesheet")
    (tmp_path / "b.har").write_text(har(exchange("?sig=hush", html.decode()), sheet))
    pages = [*map(loader.load, expand([tmp_path])), loader.load(tmp_path / "b.har")]
    assert [text(page) for page in pages] == [WORDS] * 3
    assert all(page.url.startswith("http://a.test/?sig=redacted-") for page in pages)


def test_mhtml_starts_with_the_part_that_it_names(loader, tmp_path):
    content = mhtml("<p>A frame", parts=[("http://site.invalid/main", "text/html", "<p>The page")])
    start = content.split(b"Content-ID: ")[2].split()[0]
    content = content.replace(b'boundary="cut"', b'boundary="cut";\r\n start="%s"' % start)
    assert read(tmp_path / "a.mhtml", content)[0].strip() == b"<p>The page"
    page = loader.load(tmp_path / "a.mhtml")
    assert (text(page), page.url) == ("The page", "http://site.invalid/main")
    assert "cut short" in read(tmp_path / "b.mhtml", mhtml("<p>A long page")[:-20])[0]


@pytest.mark.parametrize("name", ["a.html.gz", "gzipped.html", "a.php?id=1", "slip.xhtml"])
def test_a_saved_page_in_a_named_folder_has_its_styles(loader, tmp_path, name):
    (tmp_path / "posts").mkdir()
    for folder in (tmp_path, tmp_path / "posts"):
        (folder / "s.css").write_text("i{display:none}")
    up = "../" * ("?" not in name)  # a folder is searched by suffixes, so that one is named itself
    html = (
        f'<html xmlns="http://www.w3.org/1999/xhtml"><link rel=stylesheet href={up}s.css><br><i>No</i>{WORDS}'
    )
    content = gzip.compress(html.encode()) if "gz" in name else html.encode()
    assert read(tmp_path / "posts" / name, content) == [html.encode()]
    (item,) = expand([tmp_path if up else tmp_path / "posts" / name])
    assert text(loader.load(item)) == WORDS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.html", b"%PDF-1.4 <a>", "is a PDF"),
        ("a.jsonl", b'{"url": "http://a.test", "html": "<p>Words"}\n', "is JSON"),
        ("a.xlsx", b"PK\3\4", "CSV"),
        ("a.html.gz", gzip.compress(HTML)[:-9], "cut short"),
        ("a.har", b'{"log": {"entries": [', "not a readable HAR"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_page_is_refused_with_its_cause(loader, tmp_path, name, content, cause):
    assert cause in read(tmp_path / name, content)[0]
    with pytest.raises(PagecutError, match=f"{name}: .*{cause}"):
        loader.load(tmp_path / name)


def test_a_page_from_standard_input_keeps_its_links_as_written(loader):
    links = ["next.html", "../up", "/about", "#top", "https://a.test/"]
    page = loader.load("".join(f'<a href="{link}">Link</a> ' for link in links).encode())
    assert [own["href"] for own in page.nodes.attributes if "href" in own] == links
