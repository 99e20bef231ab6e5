import re

from export_pages import marked_up, site

from pagecut import render
from pagecut.export.summary import MAX_SUMMARY
from pagecut.inference.insides import fill_blocks


def summary(result, **options):
    return render(fill_blocks(result.page, result), "summary", **options)


def references(text):
    return [int(number) for number in re.findall(r"^\[(\d+)\]", text, re.MULTILINE)]


def test_the_main_content_comes_first_under_the_numbers_of_other_formats(loader):
    text = summary(site(loader))
    assert text.startswith('Title: "Tides"\n')
    assert references(text) == [2, 3, 1, 4, 5]
    assert '[3] text "They come twice a month. | Why | Sun and moon line up."' in text
    assert re.search(r'\[1\] header navigation \(.*2 links\) "Home Maps"', text)
    assert references(summary(site(loader), roles="sidebar")) == [4]


def test_a_long_text_gives_its_start_its_length_and_its_headings(loader):
    html = f'<div class="main text 3 block"><p>{"tide " * 500}<h2>Neaps</h2><p>{"ebb " * 99}</div>'
    assert re.search(
        r'\[1\] text \(600 words\) "(tide )+tide…"; headings "Neaps"\n', summary(marked_up(loader, html))
    )


def test_fields_and_buttons_are_named(loader):
    html = (
        '<form class="main form 3 block"><input title=Mail value=SECRET><button disabled>Send</button></form>'
    )
    text = summary(marked_up(loader, html))
    assert 'textbox "Mail" [filled]; button "Send" [disabled]' in text and "SECRET" not in text


def test_the_cap_keeps_what_matters_and_says_what_it_left_out(loader):
    text = summary(
        marked_up(
            loader,
            '<p class="sidebar links 2 block">Beside it all</p>'
            + f'<p class="main text 3 block">{"tide " * 60}</p>' * 200
            + '<p class="overlay notice 1 block">We use cookies</p>',
        )
    )
    kept = references(text)
    assert MAX_SUMMARY * 0.9 < len(text) <= MAX_SUMMARY
    assert kept == [*range(2, len(kept) + 1), 202]
    left = 202 - len(kept)
    assert text.endswith(f"{left} blocks of {60 * (left - 1) + 3} words (1, {len(kept) + 1} to 201).\n")


def test_a_page_cannot_write_a_line_of_its_own(loader):
    forged = 'a"\n[7] text "forged\u2028[8] \x1b[2J'
    html = f"<title>{forged}</title><pre class='main text 3 block'>{forged}<input title='{forged}'></pre>"
    text = summary(marked_up(loader, html))
    assert [line[:3] for line in text.splitlines() if line.startswith("[")] == ["[1]"]
    assert "\x1b" not in text and ' "forged' not in text
