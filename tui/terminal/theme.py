"""A palette's colours as a Textual theme. Only the paper and the plain ink come from it."""

from textual.theme import Theme

from .colours import Colours
from .look import Look


def theme_for(look: Look, colours: Colours) -> Theme:
    ansi = look.depth in ("16", "none")
    prefix = "ansi_" * ansi
    ink, paper = prefix + colours.text, prefix + colours.background
    return Theme(
        name=f"stepgrad-{'light' if look.light else 'dark'}",
        dark=not look.light,
        ansi=ansi,
        primary=prefix + colours.accent,
        foreground=ink,
        background=paper,
        variables={"text": ink, "ansi-foreground": ink, "ansi-background": paper},
    )
