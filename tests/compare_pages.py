"""Pages for the tests of diff and similar."""

import base64
import random

import numpy as np

from pagecut.export.pictures import png

WORDS = """
harbour tide anchor rope sail wind current chart beacon keel mast deck cargo pilot reef shore
storm wave compass lantern ferry island channel buoy crew voyage morning winter northern quiet
heavy distant""".split()  # noqa: SIM905


def prose(seed, count=40):
    return " ".join(random.Random(seed).choices(WORDS, k=count)).capitalize() + "."


def picture(seed):
    pixels = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), np.uint8).repeat(15, 0).repeat(15, 1)
    return png(pixels)


def inline_picture(seed):
    return f"data:image/png;base64,{base64.b64encode(picture(seed)).decode()}"


CARDS = (("Blue mug", "$10", "In stock"), ("Tall vase", "$24", "Sold out"), ("Oak tray", "$10", "Two left"))
LAMP = ("Brass lamp", "$10", "Two left")


def shop(
    cards=CARDS,
    banner="",
    age="5 minutes ago",
    link="/care",
    advert="Buy boots",
    text=None,
    photo=0,
    style="",
):
    """Its blocks are marked as `export_pages.marked_up` reads them."""
    items = "".join(
        f'<div style="width:220px"><h3>{name}</h3><p>{price}</p><p>{stock}</p><p><b>Add to cart</b></p></div>'
        for name, price, stock in cards
    )
    return f"""<title>Pottery</title><body style="font:16px sans-serif;margin:0 auto;width:960px">{banner}
    <nav class="header navigation 2 block"><a href="/">Home</a> <a href="/shop">Shop and gallery</a></nav>
    <h1 class="main title 3 block">Pottery from the harbour</h1>
    <div class="main text 3 block"><p>Updated {age}</p>
    {text or f"<p>{prose(1)} Fired at 1200 degrees.<p>{prose(2)}"}
    <p>Read <a href="{link}">how to care for it</a>.</p><img src="{inline_picture(photo)}"></div>
    <div class="main cards 3 block" style="display:flex;{style}">{items}</div>
    <p class="sidebar advertisement 1 block" style="margin-top:60px">{advert}</p>
    <p class="footer notice 1 block" style="margin-top:60px">No rights reserved</p>"""


def site(layout, seed, ink="#222", paper="#fff", accent="#246"):
    """A page in one of three layouts, whose words follow from `seed`."""
    menu = " ".join(f"<span style='margin:0 14px'>{prose(seed + i, 1)}</span>" for i in range(5))
    box = f"border:1px solid {accent};padding:18px"
    card = f'<div style="{box};height:170px"><h3>{prose(seed, 2)}</h3>{prose(seed + 1, 9)}</div>'
    bodies = {
        "blog": f"""<div style="background:{accent};color:{paper};padding:22px">{menu}</div>
            <div style="width:700px;margin:auto"><h1>{prose(seed, 5)}</h1><p>{prose(seed + 1, 70)}<hr>
            <h2>{prose(seed + 2, 3)}</h2><p>{prose(seed + 3, 90)}</div>""",
        "login": f"""<div style="width:340px;margin:130px auto;{box}"><h2>{prose(seed, 2)}</h2>
            {f'<p>{prose(seed + 1, 2)}<div style="{box}"></div>' * 2}
            <p style="background:{accent};height:44px"></div>""",
        "grid": f"""<div style="padding:40px;text-align:right;font-size:20px">{menu}</div>
            <div style="display:grid;grid-template-columns:repeat(3,1fr);gap:30px;margin:9px 30px">
            {card * 6}</div>""",
    }
    style = f"margin:0;font:16px sans-serif;color:{ink};background:{paper}"
    return f'<!doctype html><body style="{style}">{bodies[layout]}'
