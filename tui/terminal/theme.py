"""A palette's colours as a Textual theme. Only the paper and the plain ink come from it."""

from textual.theme import Theme

from .appearance import Appearance
from .colours import Colours


def theme_for(appearance: Appearance, colours: Colours) -> Theme:
    ansi = appearance.depth in ("16", "none")
    prefix = "ansi_" * ansi
    ink, paper = prefix + colours.text, prefix + colours.background
    return Theme(
        name=f"stepgrad-{'light' if appearance.light else 'dark'}",
        dark=not appearance.light,
        ansi=ansi,
        primary=prefix + colours.accent,
        foreground=ink,
        background=paper,
        variables={"text": ink, "ansi-foreground": ink, "ansi-background": paper},
    )
