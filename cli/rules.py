"""`pagecut rules`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .console import say

if TYPE_CHECKING:
    from ..extraction.store import Rules, Template

RulesFile = Annotated[
    Path | None,
    typer.Option("--rules", metavar="FILE", help="The rules, in SQLite. Default: in the user's data folder."),
]
_ACTIONS = ("list", "show", "add", "edit", "pin", "unpin", "forget")


def command(
    action: Annotated[str, typer.Argument(metavar="ACTION", help=", ".join(_ACTIONS) + ".")] = "list",
    target: Annotated[
        str | None, typer.Argument(metavar="[RULE|SITE]", help="A rule's number, or a site.")
    ] = None,
    rules: RulesFile = None,
    keep: Annotated[list[str] | None, typer.Option(help="CSS selector of main content. Repeatable.")] = None,
    drop: Annotated[
        list[str] | None, typer.Option(help="CSS selector of what to leave out. Repeatable.")
    ] = None,
    mark: Annotated[
        list[str] | None, typer.Option(help="CSS selector by which the template is known. Repeatable.")
    ] = None,
    source: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="A whole rule as `show` prints it; - to pipe."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="List as JSON Lines.")] = False,
) -> None:
    """List, write, edit, pin and forget the rules of `pagecut extract`.

    A rule that was added or edited is tried first. Neither it nor a pinned one is ever overwritten.

    \b
      pagecut rules list [SITE]
      pagecut rules add example.org --keep article --drop .share
      pagecut rules edit 3 --drop .share --drop .related      replaces what rule 3 drops
      pagecut rules show 3 > rule.json; pagecut rules edit 3 --from rule.json
      pagecut rules pin 3
      pagecut rules forget 3                                  or a site, for all that was learned of it
    """
    lists = {"keep": keep, "drop": drop, "marks": mark}
    fields = {name: list(filter(None, given)) for name, given in lists.items() if given}
    if action not in _ACTIONS:
        raise typer.BadParameter(f"no action is called {action!r}; choose from {', '.join(_ACTIONS)}")
    if action != "list" and not target:
        raise typer.BadParameter(f"{action} needs {'a site' if action == 'add' else 'the number of a rule'}")
    if (action in ("add", "edit")) != bool(fields or source):
        raise typer.BadParameter("add and edit, and no other action, take --keep, --drop, --mark or --from")
    from ..data.errors import PagecutError
    from ..data.sources.raw import site_named
    from ..extraction.rule import Rule
    from ..extraction.store import Rules

    if source:
        fields = (
            Rule.of(sys.stdin.buffer.read() if str(source) == "-" else source.read_bytes()).model_dump()
            | fields
        )
    if rules and action != "add" and not rules.exists():
        raise PagecutError(f"{rules}: no such file")
    with Rules(rules) as store:
        if action == "list" or not target:
            _list(store, store.templates(site_named(target) if target else None), as_json)
        elif action == "add":
            print(store.add(site_named(target), **fields))
        elif target.isdecimal():
            _change(store, action, int(target), fields)
        elif action != "forget":
            raise typer.BadParameter(f"{action} needs the number of a rule, which `pagecut rules list` shows")
        elif staying := store.forget_site(site_named(target)):
            say(f"{staying} pinned or hand-written rules stay; forget those by their numbers")


def _change(store: "Rules", action: str, number: int, fields: dict[str, Any]) -> None:
    if action == "show":
        print(json.dumps(store.get(number).rule.model_dump(), indent=2))
    elif action == "edit":
        store.edit(number, **fields)
    elif action == "forget":
        store.forget(number)
    else:
        store.pin(number, action == "pin")


def _list(store: "Rules", templates: "list[Template]", as_json: bool) -> None:
    if not templates:
        say(f"no rules in {store.path}")
    for template in templates:
        rule = template.rule
        if as_json:
            print(json.dumps({"schema": 1} | template._asdict() | {"rule": rule.model_dump()}))
            continue
        origin = "hand-written" if template.by_hand else f"learned, F1 {template.score:.3f} when tested"
        print(
            f"{template.id}  {template.site}  {origin}{', pinned' * template.pinned}  {template.changed} UTC"
        )
        for name, selectors in (("keep", rule.keep), ("drop", rule.drop)):
            if selectors:
                print(f"    {name}  {', '.join(selectors)}")
        for text in rule.omit:
            print(f"    omit  {text if len(text) < 80 else text[:77] + '...'}")
