"""Sitemaps and feeds, whose entries are not the user's own inputs."""

import gzip

import pytest

from pagecut import PagecutError
from pagecut.data.capture.options import CaptureOptions
from pagecut.data.sources import discovery
from pagecut.data.sources.listing import expand, untrusted_input
from pagecut.data.sources.pages import Pages

A, B = "http://a.test/a?x=1&y=2", "http://a.test/café"
ESCAPED = A.replace("&", "&amp;")
PAGE = "<p>Words of the page"


def sitemap(*urls, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>\n {url} </loc></{entry}>" for url in urls)
    return (
        f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'
    )


def index(*urls):
    return sitemap(*urls, root="sitemapindex", entry="sitemap")


def outcomes(named, **options):
    """For each page, "" or why it failed."""
    pages = Pages(CaptureOptions(**options))
    try:
        return [str(one.page) if isinstance(one.page, Exception) else "" for one in pages.read([named])]
    finally:
        pages.close()


FEEDS = {
    "sitemap.xml": sitemap(ESCAPED, B).encode(),
    "bare ampersand.xml": b"\n" + sitemap(A, B).encode(),
    "sitemap.xml.gz": gzip.compress(sitemap(ESCAPED, B).encode("utf-8-sig")),
    "wide": sitemap(ESCAPED, B).encode("utf-16"),
    "pictures.xml": f"""<!-- new --><urlset xmlns:i="i">
        <url><i:image><i:loc>{B}.png</i:loc></i:image>
        <loc><![CDATA[{A}]]></loc></url><url><loc>{B}</loc></url></urlset>""".encode(),
    "feed.rss": f"""<?xml version="1.0" encoding="ISO-8859-1"?><rss><channel><link>http://a.test/</link>
        <image><url>{B}.png</url></image><item><title>&nbsp;</title><link>{ESCAPED}</link></item>
        <item><guid>{B}</guid></item></channel></rss>""".encode("latin-1"),
    "feed.atom": f"""<feed xmlns="http://www.w3.org/2005/Atom" xml:base="http://a.test/"><link href="/"/>
        <entry><link rel="enclosure" href="a.mp3"/><link href="{ESCAPED}"/></entry>
        <entry><source><link href="/"/></source>
        <link rel="alternate" href="café"/></entry></feed>""".encode(),
    "feed.rdf": f"""<r:RDF xmlns:r="r" xmlns="s"><channel><link>/</link></channel>
        <item><link>{ESCAPED}</link></item><item><link>{B}</link></item></r:RDF>""".encode(),
}


@pytest.mark.parametrize("name", FEEDS)
def test_every_form_gives_its_pages(tmp_path, name):
    (tmp_path / name).write_bytes(FEEDS[name])
    items = expand([tmp_path / name], options=CaptureOptions(ignore_robots=True))
    assert [(item.source, item.error) for item in items] == [(A, ""), (B, "")]


def test_an_index_is_followed_once_and_a_bad_sitemap_fails_alone(serve):
    site = serve(pages := {"/a": PAGE, "/b": PAGE})
    pages["/sitemap.xml"] = index(*(f"{site}/{name}" for name in ("1.gz", "gone", "2", "sitemap.xml", "2")))
    pages["/1.gz"] = gzip.compress(sitemap(f"{site}/a").encode())
    pages["/2"] = sitemap(f"{site}/b", f"{site}/c")[:-20]
    a, gone, b, cut = outcomes(f"{site}/sitemap.xml")
    assert (a, b, "404" in gone, "cut short" in cut) == ("", "", True, True)


def test_entries_get_none_of_the_users_trust(loader, serve, tmp_path):
    (tmp_path / "own.html").write_text(PAGE)
    other, site = serve({"/": PAGE}), serve(pages := {"/": PAGE})
    pages["/feed"] = sitemap(f"{site}/", f"{other}/", (tmp_path / "own.html").as_uri(), "file.html:")
    own, private, file, _ = outcomes(f"{site}/feed", headers=["X-Key: 1"])
    assert (own, "--allow-host" in private, "not an http" in file) == ("", True, True)
    item = expand([f"{site}/feed"], options=CaptureOptions(ignore_robots=True))[1]
    with pytest.raises(PagecutError, match="--allow-host"):
        loader.load(item)
    assert other.requests == []

    site.requests.clear()
    options = {"headers": ["X-Key: 1"], "allow_hosts": [other]}
    assert outcomes(site.replace("//", "//ann:pw@") + "/feed", **options)[:2] == ["", ""]
    loader.load(item, CaptureOptions(**options))
    assert {(sent["X-Key"], bool(sent["Authorization"])) for _, sent in site.requests} == {("1", True)}
    assert {(sent["X-Key"], sent["Authorization"]) for _, sent in other.requests} == {(None, None)}


def test_a_saved_sitemap_names_no_private_address(serve, tmp_path):
    site = serve({"/": PAGE})
    (tmp_path / "sitemap.xml").write_text(sitemap(f"{site}/"))
    assert "--allow-host" in outcomes(tmp_path / "sitemap.xml")[0]
    assert site.requests == []
    assert outcomes(tmp_path / "sitemap.xml", allow_hosts=[site]) == [""]


def test_entries_obey_robots_txt(serve):
    site = serve(pages := {"/a": PAGE, "/b": PAGE, "/robots.txt": "\ufeffUser-agent: *\nDisallow: /b"})
    pages["/sitemap.txt"] = f"{site}/a\n{site}/b"
    assert ["--ignore-robots" in cause for cause in outcomes(f"{site}/sitemap.txt")] == [False, True]
    assert "/b" not in [path for path, _ in site.requests]
    assert outcomes(f"{site}/sitemap.txt", ignore_robots=True) == ["", ""]
    assert outcomes(f"{site}/b") == [""]
    pages["/robots.txt"] = (500, {}, "")
    assert all("robots.txt" in cause for cause in outcomes(f"{site}/sitemap.txt"))


def test_entries_and_sitemaps_are_bounded(serve, monkeypatch):
    monkeypatch.setattr(discovery, "MAX_ENTRIES", 3)
    monkeypatch.setattr(discovery, "MAX_SITEMAPS", 4)
    site = serve(pages := {"/sitemap.xml": lambda request: index(f"{site}{request.path}1")})
    pages["/many.xml"] = sitemap(*(f"{site}/{number}" for number in range(9)))
    assert ["over 3 pages" in item.error for item in expand([f"{site}/many.xml"])] == [False] * 3 + [True]
    assert ["over 4 sitemaps" in item.error for item in expand([f"{site}/sitemap.xml?1"])] == [True]


def test_a_page_at_a_feeds_address_is_a_page(serve):
    assert outcomes(serve({"/feed": PAGE}) + "/feed") == [""]


def test_a_name_from_a_stranger_opens_only_what_is_allowed(loader, serve, tmp_path):
    site, folder = serve({"/": PAGE}), tmp_path / "allowed"
    folder.mkdir()
    for path in (folder / "a.html", folder / ".b.html", tmp_path / "c.html"):
        path.write_text(PAGE)
    (folder / "link.html").symlink_to(tmp_path / "c.html")
    assert untrusted_input(str(folder / "a.html"), [folder]).source == folder / "a.html"
    for name in (
        folder / ".b.html",
        folder / "link.html",
        folder / "../c.html",
        (tmp_path / "c.html").as_uri(),
    ):
        with pytest.raises(PagecutError, match="allowed"):
            untrusted_input(str(name), [folder])
    with pytest.raises(PagecutError, match="--allow-host"):
        loader.load(untrusted_input(site))
    assert site.requests == []
