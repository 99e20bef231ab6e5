"""The attributes that a table of nodes keeps. No form value and no private data is among them."""

import re
from collections.abc import Mapping

from .sources.addresses import absolute

_KEPT = frozenset(
    """id class role alt title type name placeholder rel lang dir hreflang itemprop itemtype datetime
    colspan rowspan start reversed open hidden disabled selected readonly required for tabindex
    aria-label aria-labelledby aria-controls aria-hidden aria-expanded aria-selected aria-checked
    aria-pressed aria-current aria-disabled aria-readonly aria-required aria-invalid aria-haspopup aria-modal
    aria-level data-toggle data-bs-toggle data-target data-bs-target data-lang data-language data-latex
    alttext encoding display mathvariant linethickness close separators
    property http-equiv inert contenteditable multiple size list controls""".split()  # noqa: SIM905
)
# Where scripts for lazy loading keep a picture's address.
_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-actualsrc", "data-original-src")
_LAZY += ("data-lazyload", "data-lazy-load", "data-echo", "data-img-src", "data-image", "data-delayed-url")
_LAZY_BACKGROUNDS = ("data-bg", "data-background", "data-background-image", "data-bg-src", "data-setbg")
_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:,+(?=\s|$)|\s+([\d.]*)[^,]*|$)")
# Other meta elements may hold a token or a user's id.
_DESCRIPTIVE = re.compile(
    r"author|creator|byl|date|time$|publish|descr|lang|locale|title|keywords|generator|site.?name"
    r"|^(og|article|product|twitter|dc|dcterms|citation|parsely)[:._-]",
    re.IGNORECASE,
)
# Where a control's own script finds the element that it shows.
SCRIPTED = ("onclick", "data-tab", "data-tab-target", "data-toggle-target", "data-collapse-target")
_SHOWN_BY_SCRIPT = re.compile(
    r"""(?:getElementById|show|toggle|open|expand|tab|switch)\w{0,30}\((?:\w+, ?)?['"]#?([\w-]+)['"]"""
    r"""|\(['"]#([\w-]+)['"]\)""",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r'https?:[^"\s]*[?@][^"\s]*[^"\s\\]')


def kept_attributes(tag: str, given: Mapping[str, str], base: str) -> dict[str, str]:
    kept = {name: value for name, value in given.items() if name in _KEPT}
    if len(kept) == len(given):
        return kept
    if "value" in given and (
        tag == "li" or (tag == "input" and given.get("type", "").lower() in ("submit", "button", "reset"))
    ):
        kept["value"] = given["value"]  # a number or a label, which nobody typed
    if "content" in given and (
        "itemprop" in given
        or any(_DESCRIPTIVE.search(given.get(name, "")) for name in ("name", "property", "http-equiv"))
    ):
        kept["content"] = without_secret_addresses(given["content"], base)
    if "data-target" not in given and (targets := scripted_targets(given)):
        kept["data-target"] = " ".join(targets)
    return kept | addresses(tag, given, base)


def scripted_targets(given: Mapping[str, str]) -> list[str]:
    """The ids that a control hands to a script."""
    if given.keys().isdisjoint(SCRIPTED):
        return []
    named = [given[name].removeprefix("#") for name in SCRIPTED[1:] if given.get(name)]
    return named + [one or other for one, other in _SHOWN_BY_SCRIPT.findall(given.get("onclick", ""))]


def addresses(tag: str, given: Mapping[str, str], base: str) -> dict[str, str]:
    """Absolute `href`, `src` and `poster`, `data-src` for any lazy one, and the largest of a `srcset`.

    `data-bg` is a lazy background, and `data-href` where a script leads on a click.
    """
    found = {"href": absolute(base, given["href"].strip())} if "href" in given else {}
    if lazy := next((given[name] for name in _LAZY_BACKGROUNDS if "." in given.get(name, "")), ""):
        found["data-bg"] = absolute(base, lazy.strip().removeprefix("url(").strip("'\")"))
    if link := given.get("data-href") or given.get("data-url"):
        found["data-href"] = absolute(base, link.strip())
    if tag == "a":
        return found
    sets = next((given[name] for name in _SETS if given.get(name)), "")
    candidates = [one for one in _CANDIDATE.findall(sets) if not one[0].startswith("data:")]
    sources = {
        "src": given.get("data" if tag == "object" else "src"),
        "poster": given.get("poster"),
        "data-src": next((given[name] for name in _LAZY if given.get(name)), ""),
        "srcset": max(candidates, key=lambda one: _size(one[1]), default=("",))[0],
    }
    if tag not in ("img", "iframe", "video", "audio", "source"):
        sources["data-src"] = ""
    return found | {name: absolute(base, value.strip()) for name, value in sources.items() if value}


def without_secret_addresses(text: str, base: str) -> str:
    return _ADDRESS.sub(lambda match: absolute(base, match[0]), text)


def _size(descriptor: str) -> float:
    return float(descriptor) if re.fullmatch(r"\d*\.?\d+", descriptor) else 1
