"""The report in a browser, on seven drawn pages: five cut badly, one with a wrong role and one right."""

import json

import pytest
from drawn import cut, page_of
from playwright.sync_api import expect

from pagecut import evaluate

FIRST, SECOND = (10, 10, 90, 30), (10, 60, 90, 80)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    predictions = {f"cut{step}": cut((*FIRST, "title"), (10, 60, 10 + 5 * step, 80)) for step in range(1, 6)}
    predictions |= {"right": cut((*FIRST, "title"), (*SECOND, "text"))}
    predictions |= {"role": cut((*FIRST, "title"), (*SECOND, "links"))}
    blocks = [{"role": "title", "nodes": ["/html[1]/p[1]"]}, {"role": "text", "nodes": ["/html[1]/p[2]"]}]
    (folder / "out").mkdir()
    for name, predicted in predictions.items():
        page_of((FIRST, "one"), (SECOND, "<two> words")).save(folder / "truth" / name)
        (folder / "truth" / name / "labels.json").write_text(json.dumps({"regions": [{"blocks": blocks}]}))
        (folder / "out" / f"{name}.json").write_text(predicted.to_json())
    evaluate(folder / "out", folder / "truth").write_report(folder / "report.html")
    return (folder / "report.html").as_uri()


def test_a_table_sorts_by_each_score_both_ways(tab, report):
    tab.goto(report)
    tab.get_by_text("Every page").click()
    table = tab.locator("details table")
    headings = table.get_by_role("button").all()
    assert len(headings) == 8
    for column, heading in enumerate(headings[1:], 2):
        for descending in (False, True):
            heading.click()
            cells = table.locator(f"tbody td:nth-child({column})").all_text_contents()
            assert len(cells) == 7 and cells == sorted(cells, key=float, reverse=descending)
    headings[0].click()
    expect(table.locator("tbody th").last).to_have_text("role")


def test_the_worst_pages_by_roles_show_the_blocks_whose_role_is_wrong(tab, report):
    tab.goto(report)
    pages = tab.locator("article:visible")
    expect(pages.locator("h3")).to_contain_text([f"cut{step}" for step in range(1, 6)])
    expect(pages.locator(".wrong")).to_have_count(0)
    tab.get_by_label("The worst pages by").select_option("roles")
    expect(pages).to_have_count(5)
    expect(pages.first.locator("b.wrong")).to_have_text(["links, not text", "text"])
    expect(pages.first.locator("tbody tr > *")).to_have_text(["links", "text", str([*SECOND]), "<two> words"])
