import random
import string

import pytest
from extraction_sites import (
    MAIN,
    MENU,
    NOT,
    Unrendered,
    body,
    classic,
    modern,
    page,
    paths,
    prose,
    run,
    words_of,
)

from pagecut.extraction.names import class_names, is_stable


@pytest.fixture
def extractor(tmp_path):
    with Unrendered(tmp_path / "rules.sqlite") as one:
        yield one


@pytest.fixture
def taught(extractor):
    assert paths(run(extractor, map(classic, range(4)))) == "nnnr"
    return extractor


def test_three_pages_teach_a_template(extractor):
    results = run(extractor, map(classic, range(8)))
    assert paths(results) == "nnnrrrrr"
    assert [result.text.split() for result in results] == [words_of(number) for number in range(8)]
    assert (results[0].reason, results[-1].rule) == ("no rule yet", extractor.rules.templates()[0].id)


def test_learning_goes_on_across_runs(tmp_path):
    results = []
    for number in range(4):
        with Unrendered(tmp_path / "rules.sqlite") as extractor:
            results.append(extractor.extract(classic(number).encode()))
    assert paths(results) == "nnnr"


def test_a_rule_that_fails_on_a_new_page_is_not_stored(extractor):
    odd = classic(2).replace(MAIN, "").replace('id="side"', f'id="side" {MAIN}')
    run(extractor, [classic(0), classic(1), odd])
    assert extractor.rules.templates() == []
    # The network's one mistake does not spoil what the other pages teach.
    results = run(extractor, map(classic, (3, 4)))
    assert paths(results) == "nr"
    assert results[1].text.split() == words_of(4)


def test_a_copy_of_a_page_is_no_test(extractor):
    results = run(extractor, [classic(0, body(0) + f"<p>Seen {count} times</p>") for count in range(5)])
    assert paths(results) == "nnnnn"
    assert all(result.text.split()[:-3] == words_of(0) for result in results)


@pytest.mark.parametrize(
    "name", ["content", "post-body", "sect1", "navBar", "TOC", "card__title", "col-md-8"]
)
def test_stable_names(name):
    assert is_stable(name)


@pytest.mark.parametrize(
    "name", ["css-1x2y3z", "sc-bdvaja", "kXyZab", "post-1234", "a8f3c2", "jss12", "md:flex"]
)
def test_generated_names(name):
    assert class_names(name) == ()


def built(number, build, modules):
    """A page with no class that outlives its `build`, and a varying number of boxes before the content."""

    def name(part):
        code = "".join(random.Random(f"{build}{part}").choices(string.ascii_letters, k=4)) + "7"
        return f"Post_{part}__{code}" if modules else f"css-{code}"

    banners = "".join(f"<div><p>{prose((number, 'ad', one), 3)}</p></div>" for one in range(number % 4))
    return page(
        number,
        f"""<div class="{name("page")}"><div class="{name("top")}"><ul>{MENU}</ul></div>{banners}
        <div class="{name("text")}" {MAIN}><h1>Post {number}</h1>{body(number)}</div></div>""",
    )


@pytest.mark.parametrize("modules", [False, True])
def test_selectors_outlive_a_new_build_and_shifting_positions(extractor, modules):
    results = run(extractor, [built(number, number // 5, modules) for number in range(12)])
    assert paths(results) == "nnn" + "r" * 9
    assert [result.text.split() for result in results] == [words_of(number) for number in range(12)]


def test_content_that_no_sample_had_is_kept(taught):
    (result,) = run(taught, [classic(9, body(9) + "<ul><li>first<li>second</ul><pre>a  b</pre>")])
    assert result.path == "rule"
    assert result.text.endswith("- first\n- second\n\na  b\n")


def test_a_title_apart_from_the_body_is_kept(extractor):
    def split(number):
        title = f'<div id="top"><ul>{MENU}</ul><h1 {MAIN}>Post {number}</h1></div>'
        return page(
            number, f'{title}<div id="side">{prose(number)}</div><div id="text" {MAIN}>{body(number)}</div>'
        )

    last = run(extractor, map(split, range(4)))[-1]
    assert (last.path, last.text.split()) == ("rule", words_of(3))


def test_two_templates_of_one_site_get_a_rule_each(extractor):
    results = run(extractor, [(classic, modern)[number % 2](number) for number in range(12)])
    assert paths(results) == "n" * 6 + "r" * 6
    assert [result.text.split() for result in results] == [words_of(number) for number in range(12)]
    assert len({result.rule for result in results[6:]}) == 2


def moved(number):
    teaser = classic(number, f"<p>{prose(('teaser', number))}</p>").replace(MAIN, "")
    return teaser.replace(
        '<div id="side">', f'<div {MAIN}><h1>Post {number}</h1>{body(number)}</div><div id="side">'
    )


CHANGES = {
    "a redesign": modern,
    "the container is renamed": lambda number: classic(number).replace('"post"', '"entry"'),
    "a dropped part is renamed": lambda number: classic(number).replace('"tools"', '"kit"'),
    "the content moves out": moved,
    "a new part": lambda number: classic(
        number, extra=f'<div class="more" {NOT}>{prose(("more", number))}</div>'
    ),
    "the container is used twice": lambda number: classic(number).replace(
        '<div id="side">', f'<div class="post">{prose(("also", number))}</div><div id="side">'
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_no_page_is_wrong_after_a_change_and_the_rule_path_returns(taught, change):
    results = run(taught, map(CHANGES[change], range(10, 20)))
    assert [result.text.split() for result in results] == [words_of(number) for number in range(10, 20)]
    assert results[-1].path == "rule"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("<p>Loading</p>", "only 3 words"),
        (body(9) + '<div id="rest"></div>', "empty box"),
        (body(9) + "<script>document.write('more')</script>", "more scripts"),
        ("".join(f'<p><a href="/{one}">{prose(one, 9)}</a>' for one in range(9)), "are links"),
        (body(9) + '<iframe src="https://other.test/a"></iframe>', "a frame"),
        (body(9) + "<div><template shadowrootmode=open>More</template></div>", "a shadow root"),
        (body(9) + "<my-notes></my-notes>", "<my-notes>"),
        (body(9) + "<style>.post p + p { opacity: 0 }</style>", ".post p + p"),
        (body(9) + '<link rel="stylesheet" href="new.css">', "unknown style sheet"),
    ],
)
def test_a_doubted_page_says_why_it_went_to_the_network(taught, content, reason):
    (result,) = run(taught, [classic(9, content)])
    assert result.path == "network"
    assert reason in result.reason


@pytest.mark.parametrize(
    "css",
    [
        "p { color: red } #side, .absent p { display: none }",
        "@media print { p { display: none } } @media (max-width: 600px) { p { display: none } }",
        "p::after, p:hover { display: none } /* p { display: none } */ @keyframes a { p { opacity: 0 } }",
        ".tools { display: none } p:unknown( { display: none }",
    ],
)
def test_a_style_that_leaves_the_content_alone_costs_no_render(taught, css):
    assert paths(run(taught, [classic(9, before=f"<style>{css}</style>")])) == "r"


@pytest.mark.parametrize(("pages_a_version", "expected"), [(1, "nnnrrrrr"), (4, "nnnrnnnr")])
def test_a_style_sheets_query_is_its_version_unless_it_always_differs(extractor, pages_a_version, expected):
    link = '<link rel="stylesheet" href="a.css?v={}">'
    pages = [classic(number, before=link.format(number // pages_a_version)) for number in range(8)]
    assert paths(run(extractor, pages)) == expected


def test_a_stated_encoding_is_read(taught):
    html = classic(9, body(9) + "<p>Привет").replace("utf-8", "windows-1251")
    result = taught.extract(html.encode("cp1251"))
    assert (result.path, result.text.split()[-1]) == ("rule", "Привет")


def test_a_paragraph_that_every_page_repeats_stays_on_both_paths(extractor):
    warning = "Do not take this medicine with alcohol or while you are pregnant."
    results = run(extractor, [classic(number, f"{body(number)}<p>{warning}</p>") for number in range(5)])
    assert paths(results) == "nnnrr"
    assert all(warning in form for one in results for form in (one.text, one.markdown, str(one.chunks)))


def test_the_file_holds_no_text_or_address_of_a_page(taught):
    stored = b"".join(taught.rules.samples("local").values()) + taught.rules.path.read_bytes()
    assert b"post" in stored
    assert not any(word.encode() in stored for word in [*words_of(0)[2:], "archive"])


def test_a_hand_written_rule_wins_and_stays(taught):
    number = taught.rules.add("local", keep=["#side"])
    (result,) = run(taught, [classic(9)])
    assert (result.rule, result.text.strip()) == (number, prose(("side", 9), 20))
    results = run(taught, map(modern, range(10, 15)))
    assert paths(results) == "nnnrr"
    assert all("nothing matches #side" in result.warnings[0] for result in results)
    assert taught.rules.get(number).rule.keep == ["#side"]


def test_an_edited_rule_is_not_turned_down_by_what_was_measured_before(taught):
    (template,) = taught.rules.templates()
    taught.rules.edit(template.id, keep=["h1"])
    assert run(taught, [classic(9)])[0].text == "Post 9\n"


@pytest.mark.parametrize("pinned", [False, True])
def test_only_an_unpinned_rule_is_revised(taught, pinned):
    (before,) = taught.rules.templates()
    taught.rules.pin(before.id, pinned)
    assert paths(run(taught, [classic(number, "<p>" + prose(number, 4)) for number in (9, 10)])) == "nr"
    assert (taught.rules.get(before.id).rule == before.rule) == pinned


def test_a_forgotten_rule_is_learned_afresh(taught):
    taught.rules.forget(taught.rules.templates()[0].id)
    assert paths(run(taught, map(classic, range(4, 8)))) == "nnnr"


@pytest.mark.parametrize("depth", [1500, 300_000])
def test_too_deep_a_page_fails_alone(taught, depth):
    results = run(taught, [classic(8, "<div>" * depth + "deep"), classic(9)])
    assert paths(results) == "xr"
    assert "levels of nesting" in results[0].error
