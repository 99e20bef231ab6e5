"""What is stored for one template: how to know it, what to take from it, and when to doubt the result."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from ..data.errors import PagecutError, first_problem


def _selector(text: str) -> str:
    # Selectors are joined by commas, so one that leaves a bracket open would swallow the next.
    page = LexborHTMLParser("<pagecut-probe>")
    try:
        if text.strip() and all(page.css(f"{one}, pagecut-probe") for one in (text, f"x:not({text})")):
            return text.strip()
    except SelectolaxError:
        pass
    raise ValueError(f"{text!r} is not a CSS selector")


Selector = Annotated[str, AfterValidator(_selector)]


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


class Rule(_Strict):
    """The main content is what lies in an element of `keep` and in none of `drop`, less the `omit` texts."""

    keep: list[Selector] = Field(min_length=1)
    drop: list[Selector] = []
    omit: list[str] = []  # whole paragraphs that repeat across the site
    marks: list[Selector] = []  # a page has this template if most of these match
    block: list[Selector] = []  # elements that the site's styles put on a line of their own
    inline: list[Selector] = []  # and those that they keep within a line
    checks: Checks = Checks()

    @classmethod
    def of(cls, fields: dict[str, Any] | str | bytes) -> Self:
        """A rule from its fields or its JSON, or a one-line error."""
        try:
            return cls.model_validate(fields) if isinstance(fields, dict) else cls.model_validate_json(fields)
        except ValidationError as error:
            problem = first_problem(error).replace("Value error, ", "")
            raise PagecutError(f"not a valid rule: {problem}") from error
