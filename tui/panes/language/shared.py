"""The keys and the remarks that these panes have in common."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ....engine.figures import brief
from ...drawing.lines import Line, clamp, seg
from ...terminal.palette import Palette
from ..pane import EXAMPLE_KEYS, Action, Pane

TEMPERATURE_KEYS = {"<": "temperature lower", ">": "temperature higher"}
TEMPERATURE_HINT = ("< >", "temperature")
TOKEN_KEYS = {",": -1, ".": 1}
HEAD_KEY = "H"  # It goes round the heads. In a lesson, `h` is the hint.
OVERFLOWED = "This model's scores have overflowed. Go back to an earlier step."


def token_keys(pane: Pane[Any], key: str, count: int) -> Action | None:
    """Up and down move along the text, and left and right to another example."""
    if key in EXAMPLE_KEYS:
        return [EXAMPLE_KEYS[key]]
    if (distance := TOKEN_KEYS.get(key) or pane.moved(key)) is None:
        return None
    position = clamp(pane.content.position + distance, 0, count - 1)
    # The next key may come before the worker's answer does, and must go on from here.
    pane.content = replace(pane.content, position=position)
    return [f"token {position + 1}"]


def silent_remark(names: Sequence[str], palette: Palette) -> list[Line]:
    """It comes first in a heading, since all that is below it is of an altered model."""
    if not names:
        return []
    which = names[0] if len(names) == 1 else f"{len(names)} heads"
    return [[seg(f"without {which}", palette.warning)]]


def temperature_remark(temperature: float, palette: Palette) -> Line:
    style = palette.dim if temperature == 1 else palette.accent
    return [seg(f"temperature {brief(temperature)}", style)]


def percent(share: float) -> str:
    """In at most five columns. Only what is certain is 100%, and only the impossible is 0%."""
    if share in (0, 1):
        return f"{share:.0%}"
    return "<0.1%" if share < 0.0005 else f"{min(share, 0.999):.1%}"
