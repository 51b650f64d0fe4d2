"""A palette's colours as a Textual theme.

Textual derives most of its variables by blending, which leaves the colours that a poor terminal
has. So each one that a widget of ours uses is spelled out.
"""

from textual.theme import Theme

from .colours import Colours
from .look import Look


def theme_for(look: Look, colours: Colours) -> Theme:
    ansi = look.depth in ("16", "none")

    def css(colour: str) -> str:
        return f"ansi_{colour}" if ansi else colour

    background, text, accent = css(colours.background), css(colours.text), css(colours.accent)
    line, dim, selection = css(colours.line), css(colours.dim), css(colours.selection)
    uses = [
        (text, "text block-cursor-foreground block-cursor-blurred-foreground"),
        (text, "input-selection-foreground screen-selection-foreground ansi-foreground"),
        (dim, "text-muted text-disabled foreground-muted foreground-disabled scrollbar-hover"),
        (accent, "border scrollbar-active text-accent text-primary footer-key-foreground"),
        (line, "border-blurred scrollbar"),
        (selection, "block-cursor-background block-cursor-blurred-background"),
        (selection, "input-selection-background screen-selection-background"),
        (css(colours.panel), "block-hover-background"),
        (background, "scrollbar-background scrollbar-background-hover ansi-background"),
        (background, "scrollbar-background-active scrollbar-corner-color"),
        (text, "input-cursor-foreground"),
        (background, "input-cursor-background"),
        ("reverse", "input-cursor-text-style"),
        ("reverse" if ansi else "bold", "block-cursor-text-style block-cursor-blurred-text-style"),
    ]
    return Theme(
        name=f"stepgrad-{'light' if look.light else 'dark'}",
        dark=not look.light,
        ansi=ansi,
        primary=accent,
        secondary=css(colours.series[1]),
        accent=accent,
        success=css(colours.good),
        error=css(colours.bad),
        warning=css(colours.warning),
        foreground=text,
        background=background,
        surface=css(colours.surface),
        panel=css(colours.panel),
        variables={name: value for value, names in uses for name in names.split()},
    )
