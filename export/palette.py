"""One colour for each role, wherever blocks are drawn. All are dark enough to carry white text."""

ROLE_COLOURS = {
    "logo": "#9333ea",
    "navigation": "#2563eb",
    "search": "#0e7490",
    "hero": "#c026d3",
    "title": "#e11d48",
    "text": "#15803d",
    "media": "#b45309",
    "cards": "#7c3aed",
    "links": "#0369a1",
    "table": "#4d7c0f",
    "form": "#db2777",
    "comments": "#0f766e",
    "advertisement": "#dc2626",
    "notice": "#64748b",
    "actions": "#c2410c",
}
REGION_COLOUR = "#334155"


def block_colour(role: str | None, number: int) -> str:
    """The colour of a role. Blocks without one take turns, so that neighbours differ."""
    colours = list(ROLE_COLOURS.values())
    return ROLE_COLOURS.get(role or "", colours[number * 4 % len(colours)])
