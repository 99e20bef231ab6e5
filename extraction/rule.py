"""What is stored for one template: how to know it, what to take from it, and when to doubt the result."""

from functools import lru_cache
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from ..data.errors import PagecutError, first_problem


@lru_cache(8192)
def is_selector(text: str) -> bool:
    # Selectors are joined by commas, so one that leaves a bracket open would swallow the next.
    page = LexborHTMLParser("<pagecut-probe>")
    try:
        return bool(text.strip()) and all(
            page.css(f"{one}, pagecut-probe") for one in (text, f"x:not({text})")
        )
    except SelectolaxError:
        return False


def _selector(text: str) -> str:
    if not is_selector(text):
        raise ValueError(f"{text!r} is not a CSS selector")
    return text.strip()


Selector = Annotated[str, AfterValidator(_selector)]
# Those of `Trait` that change what text says.
TraitName = Literal[
    "hidden",
    "struck",
    "raised",
    "lowered",
    "lines",
    "verbatim",
    "monospace",
    "icon_font",
    "unselectable",
    "unnumbered",
]


class Style(NamedTuple):
    """What a rule of the site's own CSS declares."""

    trait: TraitName
    selector: str


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Checks(_Strict):
    """The bounds within which a rule's result is trusted. None is no bound."""

    matches: dict[Selector, tuple[int, int | None]] = {}  # the fewest and the most elements
    min_words: int = Field(default=1, ge=0)
    max_link_density: float = Field(default=1, ge=0, le=1)  # the share of the kept words that are in links
    max_outside_words: int | None = None  # words that are neither kept nor in links
    max_holes: int | None = None  # empty named boxes in the content, which scripts may fill
    max_scripts: int | None = None
    parts: list[str] | None = None  # the names of the boxes that the content is known to hold
    unwanted: list[str] = []  # those that the network left out, but too seldom for a selector to be sure
    closed: bool = False  # whether any other name is doubted, or only one that sounds like boilerplate
    embeds: list[str] | None = None  # the frames and empty custom elements that are known to show no text


class SiteStyles(_Strict):
    """What the samples showed of the site's CSS. A page on which an untested style bites is doubted."""

    sheets: dict[str, str | None] = {}  # digests of each linked sheet's name and query; None for any query
    linked: list[Style] = []  # what those sheets declare, but for the `inert`
    proven: list[Style] = []  # each time that one matched, it had its effect
    inert: list[Style] = []


class Rule(_Strict):
    """The main content is what lies in an element of `keep` and in none of `drop`, less the `omit` texts."""

    keep: list[Selector] = Field(min_length=1)
    drop: list[Selector] = []
    omit: list[str] = []  # whole paragraphs; only a hand-written rule has any
    marks: list[Selector] = []  # a page has this template if most of these match
    block: list[Selector] = []  # elements that the site's styles put on a line of their own
    inline: list[Selector] = []  # and those that they keep within a line
    traits: dict[TraitName, list[Selector]] = {}  # and those that they strike, raise and so on
    checks: Checks = Checks()
    styles: SiteStyles | None = None

    @classmethod
    def of(cls, fields: dict[str, Any] | str | bytes) -> Self:
        """A rule from its fields or its JSON, or a one-line error."""
        try:
            return cls.model_validate(fields) if isinstance(fields, dict) else cls.model_validate_json(fields)
        except ValidationError as error:
            problem = first_problem(error).replace("Value error, ", "")
            raise PagecutError(f"not a valid rule: {problem}") from error
