"""The ARIA role and the state of an element that is a control."""

from collections.abc import Mapping

from ..content.parts import integer
from ..content.survey import Survey

# What these hold is a value, which is never told.
FIELD_ROLES = frozenset({"textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider"})
_ROLES = FIELD_ROLES - {"listbox"} | frozenset(
    """button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio
    option treeitem""".split()  # noqa: SIM905
)
_INPUT_ROLES = {
    **dict.fromkeys(("button", "submit", "reset", "image", "file", "color"), "button"),
    **{"checkbox": "checkbox", "radio": "radio", "range": "slider", "number": "spinbutton"},
    **{"search": "searchbox", "hidden": ""},
}
_STATES = {
    "aria-checked": {"true": "checked", "mixed": "mixed"},
    "aria-pressed": {"true": "pressed", "mixed": "mixed"},
    "aria-selected": {"true": "selected"},
    "aria-expanded": {"true": "expanded", "false": "collapsed"},
    "aria-current": dict.fromkeys(("true", "page", "step", "location", "date", "time"), "current"),
    "aria-invalid": dict.fromkeys(("true", "grammar", "spelling"), "invalid"),
}
FORM_TAGS = frozenset({"input", "button", "select", "textarea"})


def role_of(tag: str, own: Mapping[str, str]) -> str:
    """The role that an element declares or has by its tag; "" if that is not a control's."""
    kind = own.get("type", "").lower() if tag == "input" else ""
    if "role" in own and kind != "hidden":
        for role in own["role"].lower().split():
            if role in _ROLES:
                return role
    match tag:
        case "a" if "href" in own:
            return "link"
        case "button" | "summary":
            return "button"
        case "input":
            role = _INPUT_ROLES.get(kind, "textbox")
            return "combobox" if "list" in own and role in ("textbox", "searchbox") else role
        case "select":
            return "listbox" if "multiple" in own or integer(own.get("size", ""), 1) > 1 else "combobox"
        case "video" | "audio" if "controls" in own:
            return "generic"
    editable = own.get("contenteditable", "false").lower() != "false"
    return "textbox" if editable or tag == "textarea" else ""


def state_of(survey: Survey, row: int, role: str, barred: bool) -> list[str]:
    """`barred` says that an ancestor disables the control."""
    own, tag = survey.attributes[row], survey.tag[row]
    state = [words.get(own[name].lower(), "") for name, words in _STATES.items() if name in own]
    if tag == "summary":
        state = ["expanded" if "open" in survey.attributes[survey.parent[row]] else "collapsed"]
    elif tag == "input" and role not in FIELD_ROLES:
        state = [word for word in state if word != "checked"] + ["checked"] * ("checked" in own)
    state += ["filled"] * ("filled" in own and role != "slider")
    for word in ("required", "readonly", "disabled"):
        if (word in own and tag in FORM_TAGS) or own.get(f"aria-{word}") == "true":
            state.append(word)
    return list(dict.fromkeys(filter(None, [*state, "disabled" * barred])))
