"""Lists, as people type them and as spreadsheets save them."""

import gzip

import pytest

from pagecut import PagecutError
from pagecut.data.sources.listing import expand

A, B = "http://a.test/item?id=1", "http://a.test/café"


def listed(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return expand([tmp_path / name])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("header.csv", f"url\r\n{A}\r\n{B}\r\n"),
        ("header.txt", f"URL\n{A}\n{B}"),
        ("trailing.csv", f"{A},\r\n{B},\r\n,\r\n"),
        ("columns.csv", f"{A},7\r\n{B},8\r\n"),
        ("second.csv", f'Title,Link\n"Node.js, a <b>guide</b>\nin two lines",{A}\nVue.js,{B}\nNone yet,\n'),
        ("two of them.csv", f"image url,url\n{A}.png,{A}\n{B}.png,{B}\n"),
        ("european.csv", f"Export vom 1.2.2024;\n;\nAdresse;Preis\n{A};1,5\n{B};2,5\n"),
        ("odd text.csv", f"title,url\nA\ttab\0,{A}\nB,{B}\n"),
        ("fenced.txt", f"```\n{A}\n{B}\n```\n"),
        ("declared.csv", f"sep=|\n{A}|x\n{B}|y\n"),
        ("numbered.csv", f"#,url\n1,{A}\n2,{B}\n"),
        ("excel.txt", f"url\ttitle\r\n{A}\tOne, two\r\n{B}\t\r\n".encode("utf-16")),
        ("marked.csv", f'\ufeff"{A}"\n"{B}"\n'),
        ("remarks.txt", f"# pages\r{A}  # home\r\xa0{B}\t# shop\r"),
        ("packed.txt.gz", gzip.compress(f"{A}\n{B}\n".encode())),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 17 else "",
)
def test_every_form_gives_the_addresses(tmp_path, name, content):
    assert [(item.source, item.error) for item in listed(tmp_path, name, content)] == [(A, ""), (B, "")]


def test_a_comma_or_a_space_may_be_part_of_an_address(tmp_path):
    url = "http://a.test/Washington,_D.C."
    assert [item.source for item in listed(tmp_path, "a.csv", f'"{url}"\n{A}')] == [url, A]
    items = listed(tmp_path, "a.txt", f"{url}\nhttp://a.test/annual report.html")
    assert [item.source for item in items] == [url, "http://a.test/annual%20report.html"]


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("a.csv", b"http://a.test/?ids=1,2", "comma"),
        ("a.csv", b'"http://a.test/open', "quotes"),
        ("a.txt", b"http://a.test/?sig=hush and a title", "not one address"),
        ("a.txt", b"http://a.test/1,http://a.test/2", "not one address"),
        ("a.txt", b"http://a.test/caf\xe9", "UTF-8"),
    ],
)
def test_a_bad_line_fails_alone(loader, tmp_path, name, line, cause):
    first, bad, last = listed(tmp_path, name, b"\n".join([A.encode(), line, B.encode()]))
    assert (first.source, last.source) == (A, B)
    with pytest.raises(PagecutError, match=f"{name}, line 2: .*{cause}") as error:
        loader.load(bad)
    assert "hush" not in str(error.value)


def test_what_is_ambiguous_is_said(tmp_path, monkeypatch):
    said = []
    monkeypatch.setattr("logging.Logger.warning", lambda _, text, *values: said.append(text % values))
    listed(tmp_path, "a.csv", f"{A},7\n{B},8\n")
    assert ["commas" in text for text in said] == [True]
    with pytest.raises(PagecutError, match="columns 1 and 2 both hold addresses"):
        listed(tmp_path, "a.csv", f"old,new\n{A},{B}\n")
