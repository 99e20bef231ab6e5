"""Small generated sites with exact labels."""

import json
import random

_WORDS = "tide harbour lamp ferry island keeper winter prism village stone gull rope".split()  # noqa: SIM905
_BODY = "/html[1]/body[1]"


def write_site(folder, seed, paragraphs=3):
    """A page with a logo, a menu, a title, an article, a list of links and a notice."""
    rng = random.Random(seed)

    def words(count):
        return " ".join(rng.choices(_WORDS, k=count))

    def links(count):
        return "".join(f'<li><a href="/{i}">{words(2)}</a></li>' for i in range(count))

    folder.mkdir(parents=True)
    (folder / "page.html").write_text(
        f"""<!doctype html><meta charset="utf-8"><style>
        body {{ margin: 0 60px; font: 17px/1.5 sans-serif }}
        header, .row, nav ul {{ display: flex; justify-content: space-between; gap: 60px; list-style: none }}
        header {{ padding: 20px; background: hsl({rng.randrange(360)} 50% 85%) }}
        main {{ flex: 3 }} aside {{ flex: 1 }} footer {{ padding: 40px 0; border-top: 1px solid }}
        </style><header><b>{words(1)}</b><nav><ul>{links(4)}</ul></nav></header>
        <div class="row"><main><h1>{words(5)}</h1>{"".join(f"<p>{words(70)}</p>" for _ in range(paragraphs))}
        </main><aside><h2>{words(2)}</h2><ul>{links(6)}</ul></aside></div><footer>© {words(6)}</footer>""",
        "utf-8",
    )
    regions = {
        "header": [("logo", 1, ["header[1]/b[1]"]), ("navigation", 2, ["header[1]/nav[1]"])],
        "main": [
            ("title", 3, ["div[1]/main[1]/h1[1]"]),
            ("text", 3, [f"div[1]/main[1]/p[{i + 1}]" for i in range(paragraphs)]),
        ],
        "sidebar": [("links", 2, ["div[1]/aside[1]"])],
        "footer": [("notice", 1, ["footer[1]"])],
    }
    labels = [
        {
            "role": region,
            "blocks": [
                {"role": role, "importance": importance, "nodes": [f"{_BODY}/{path}" for path in paths]}
                for role, importance, paths in blocks
            ],
        }
        for region, blocks in regions.items()
    ]
    (folder / "labels.json").write_text(
        json.dumps({"url": f"https://site{seed}.example/", "regions": labels})
    )
    return folder
