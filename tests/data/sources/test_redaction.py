"""Secrets in a page's own address."""

import random
import string

import pytest

from pagecut import Extractor, PagecutError, segment_batch
from pagecut.data.sources.addresses import absolute
from pagecut.data.sources.listing import expand
from pagecut.data.sources.redaction import without_secrets

SECRET = "Zq81xKw4Tn72"


@pytest.mark.parametrize(
    "form",
    [
        *(f"/a?id=7&{name}=@" for name in ("X-Amz-Signature", "sig", "key", "jwt", "unheard_of", "id", "s")),
        *(
            "/a?@",
            "/a?@==",
            "/a#@",
            "/a#access=@",
            "/a#/route?k=@",
            "/a;sid=@?p=1",
            "/a?p=1;k=@",
            "/eyJa.@.c/a",
        ),
        "/a?next=%2Fb%3Fsig%3D@",
        *("/password-reset/MQ/@/", "/share/@.html", "/exp=17/hmac=@/a"),
    ],
)
def test_a_value_is_hidden_wherever_it_stands(form):
    url = "https://a.test" + form.replace("@", SECRET)
    first, second = expand([url, url.replace(SECRET, SECRET[::-1])])
    assert SECRET not in first.label + first.name + repr(first)
    assert first.label != second.label
    assert without_secrets(first.label) == first.label


@pytest.mark.parametrize("query", ["pin=123", "x=4821", "w=hunter", "w=open-sesame", "code=7", "token=abc"])
def test_short_and_wordy_secrets_are_hidden_too(query):
    assert query not in without_secrets(f"https://a.test/?{query}")


@pytest.mark.parametrize(
    "rest",
    ["?id=7", "?p=123456&lang=pt-BR", "?q=caf%C3%A9+au+lait#results", "?v=dQw4w9WgXcQ", "b#/users/7", "?n=2"],
)
def test_a_harmless_address_stays_as_it_is(rest):
    assert without_secrets(f"https://a.test/{rest}") == f"https://a.test/{rest}"


@pytest.mark.parametrize(
    "path", ["/commit/3f2a9c1b7d4e5f60", "/share/how-to-bake-bread-3f2a9c1b7d4e", "/login/instructions"]
)
def test_a_path_that_names_a_page_stays(path):
    assert without_secrets(f"https://share.test{path}") == f"https://share.test{path}"


def test_a_name_that_only_sounds_secret_keeps_its_links():
    query = "?keyword=lighthouse&author=johnson&zipcode=560001"
    assert absolute(f"https://a.test/{query}", f"{query}&page=2") == f"https://a.test/{query}&page=2"


def test_a_secret_is_taken_from_the_page_that_a_redirect_leads_to(serve, tmp_path):
    site = serve({"/a": (302, {"Location": "/b"}, ""), "/b": f"<main><p>Your key is {SECRET}.</main>"})
    with Extractor(tmp_path / "rules.sqlite", site="test") as extractor:
        extractor.rules.add("test", keep=["main"])
        assert extractor.extract(f"{site}/a?key={SECRET}").text.startswith("Your key is redacted-")


def test_any_generated_value_under_any_name_is_hidden():
    draw = random.Random(1)
    for _ in range(500):
        name = "".join(draw.choices(string.ascii_letters + "-_", k=draw.randint(3, 12)))
        value = "".join(draw.choices(string.ascii_letters + string.digits, k=draw.randint(6, 60)))
        shown = without_secrets(f"https://a.test/?{name}={value}")
        assert value not in shown
        assert without_secrets(shown) == shown


@pytest.mark.parametrize("typed", ["https://ann:pa/@@a.test/", "ftp://a.test/?k=@", "https:/a.test/a?k=@"])
def test_a_mistyped_address_keeps_its_secret(loader, typed):
    (item,) = expand([typed.replace("@", SECRET, 1)])
    with pytest.raises(PagecutError) as error:
        loader.load(item)
    assert SECRET not in str(error.value) + item.name + item.label


def test_links_keep_what_they_need():
    base = f"https://a.test/shop/list?colour=dark-blue&sig={SECRET}"
    for link in (
        "item?ref=Ab12Cd34Ef56&key=7",
        "list?colour=dark-blue&page=2",
        "/f.pdf?sig=0123456789abcdef",
    ):
        assert absolute(base, link).endswith(link)
    assert SECRET not in absolute(base, "#top") + absolute(base, "") + absolute(base, f"?sig={SECRET}&p=2")


def echo(request):
    return f"""<base href="/b/"><link rel="canonical" href="{request.path}"><main><h1>Title</h1>
        <p>Words, <a href="{request.path}&p=2">more</a> and <a href="f?sig=Other1Value2">a file</a>.
        <p>You asked for {request.path}</main>"""


def test_no_result_holds_the_secret(serve, tmp_path):
    site = serve({"/a": echo})
    urls = [f"{site}/a?id=7&sig={SECRET}", f"{site}/gone?sig={SECRET}"]
    records = segment_batch(
        urls, tmp_path / "out", "json,markdown,annotated-html", method="dom", min_importance=1
    )
    assert [record.status for record in records] == ["done", "failed"]
    written = "".join(path.name + path.read_text() for path in (tmp_path / "out").iterdir() if path.is_file())
    with Extractor(tmp_path / "rules.sqlite", site="test") as extractor:
        extractor.rules.add("test", keep=["main"])
        good, bad = extractor.extract_all(urls)
    for text in (written, f"{good.facts} {good.name} {good.markdown} {bad.error}"):
        assert SECRET not in text
        assert f"{site}/b/f?sig=Other1Value2" in text
    assert f"/a?id=7&sig={SECRET}" in [path for path, _ in site.requests]
