"""Whatever a file holds, reading it gives pages or a PagecutError, in bounded time and memory."""

import gzip
import random
import time
import tracemalloc
from contextlib import suppress

import brotli
import pytest
from archived import HTML, exchange, har, http, record, warc
from painted import mhtml

from pagecut import PagecutError
from pagecut.data.capture.options import CaptureOptions
from pagecut.data.sources import raw
from pagecut.data.sources.pages import Pages

RECORDS = [
    record(
        http(gzip.compress(HTML, mtime=0), "Content-Encoding: gzip"), record_id="<a>", payload_digest="x:1"
    ),
    record(http(b"5\r\n<p>Hi\r\n0\r\n\r\n", "Transfer-Encoding: chunked"), "b?k=1"),
    record(http(brotli.compress(HTML), "Content-Encoding: br", type=""), "c"),
    record(http(b"", "Location: /b", status="301 Moved"), "d"),
    record(b"", "e", "revisit", refers_to="<a>"),
    record(http()[:60], "f", record_id="<f>", segment_number=1),
    record(http()[60:], "f", "continuation", segment_origin_id="<f>", segment_number=2),
]
SAMPLES = {
    "a.txt": b"# pages\nhttp://ann:pw@a.test:80/a?b=1#c\nb.test  # home\npage.html\nfile:///none.html\n",
    "a.csv": b'title,url\r\n"A, b",http://a.test/1\r\nC,"http://[::1]/2,3"\r\n',
    "a.xml": b'<?xml version="1.0"?><rss xml:base="http://a.test"><item><link>/a&amp;b</link></item></rss>',
    "a.mhtml": mhtml("<p>A", parts=[("b", "text/html", "<p>B")]).replace(b"type=", b'start="b"; type=', 1),
    "a.har": har(exchange("a", "<p>A"), exchange("b", "PHA+Qg==", encoding="base64")).encode(),
    "a.warc": warc(RECORDS, packed=False),
    "a.warc.gz": warc(RECORDS),
    "whole.warc.gz": gzip.compress(warc(RECORDS, packed=False), mtime=0),
}
PIECES = [
    b"\0",
    b"\xff\xfe",
    b'"',
    b"\r\n",
    b"-1",
    b"9" * 30,
    b"[",
    b":",
    b"%",
    b"null",
    b"\\ud800",
    "é‥".encode(),
]


def mutated(content, draw):
    for _ in range(draw.randint(1, 4)):
        start = draw.randrange(len(content) + 1)
        end = start + draw.choice([0, 0, 1, 1, 5, 40, len(content)])
        piece = draw.choice([b"", draw.randbytes(1), draw.choice(PIECES), content[start:end] * 2])
        content = content[:start] + piece + content[end:]
    return content


def read(path):
    """The number of pages that could be read. Offline, so an address of a list ends in a PagecutError."""
    count = 0
    with suppress(PagecutError):
        for _, name, page in Pages(CaptureOptions(offline=True)).read([path]):
            assert name and "/" not in name
            if not isinstance(page, PagecutError):
                count += 1
                assert not page.replay or page.replay(page.place)[1] is not None
                assert not page.replay or page.replay("http://a.test/none") is None
    return count


@pytest.mark.parametrize("name", SAMPLES)
def test_a_mutated_file_gives_pages_or_an_error(tmp_path, name):
    draw = random.Random(name)
    for number in range(200):
        (path := tmp_path / f"{number}{name}").write_bytes(mutated(SAMPLES[name], draw))
        assert read(path) <= 4 * len(RECORDS)


SWOLLEN = b"<p>" + b" " * 40_000_000
NESTED = b"".join(
    b"Content-Type: multipart/related; boundary=%d\r\n\r\n--%d\r\n" % (n, n) for n in range(1200)
)
LAUGHS = b"".join(b'<!ENTITY e%d "%s">' % (n + 1, b"&e%d;" % n * 10) for n in range(9))
HOSTILE = {
    "gzip.html": lambda: gzip.compress(SWOLLEN, 1),
    "br.warc": lambda: record(http(brotli.compress(SWOLLEN, quality=1), "Content-Encoding: br")),
    "member.warc.gz": lambda: gzip.compress(record(http(SWOLLEN)), 1),
    "length.warc": lambda: record(http()).replace(b"Length: ", b"Length: 99999999999999999999"),
    "header.warc.gz": lambda: gzip.compress(b"WARC/1.1\r\n" + b"a" * 40_000_000, 1),
    "starts.warc": lambda: b"WARC/1.1\r\n" * 5000,
    "deep.har": lambda: b'{"log":' + b"[" * 100_000,
    "deep.mhtml": lambda: NESTED,
    "deep.xml": lambda: b"<rss>" + b"<a>" * 100_000,
    "laughs.xml": lambda: (
        b'<!DOCTYPE rss [<!ENTITY e0 "ha">%s]><rss><item><link>&e9;</link></item></rss>' % LAUGHS
    ),
    "quotes.csv": lambda: b'"a\n' * 3000,
    "long.txt": lambda: b"a." * 30_000 + b" \n" + b"http://a.test/?" + b"a=" * 30_000,
}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_file_costs_little(tmp_path, monkeypatch, name):
    monkeypatch.setattr(raw, "MAX_BYTES", 10**6)
    (tmp_path / name).write_bytes(HOSTILE[name]())
    tracemalloc.start()
    started = time.process_time()
    try:
        assert read(tmp_path / name) == 0
        assert tracemalloc.get_traced_memory()[1] < 25_000_000
    finally:
        tracemalloc.stop()
    assert time.process_time() - started < 20
