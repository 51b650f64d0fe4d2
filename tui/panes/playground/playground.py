"""The playground's controls, above the network that they build."""

from ....engine.views.playground.playground import Network, PlaygroundContent
from ...drawing.border import Keys
from ...drawing.lines import Line, Lines, indent, joined, seg
from ..pane import Action, Pane
from .diagram import diagram
from .panel import Panel
from .placing import place

ARROWS = ("up", "down", "left", "right")
WORDS = {"+": "+", "=": "+", "-": "-", "enter": ""}  # for `tweak`. On many keyboards, + is shift-=.
LETTERS = {"R": "tweak seed +", "k": "keep"}
CONTROLS = 47  # columns
ROOMY = 14  # With so many lines for the network, a blank one parts it from the controls.


class PlaygroundPane(Pane[PlaygroundContent]):
    GROW = (49, 1)  # At 80 columns, this leaves just the room for eight clear maps in a row.
    TAKES, LIT_ONLY, EDITS = "+-", "=", True

    def __init__(self) -> None:
        self._panel, self._top = Panel(), 0
        self._drawn: tuple[object, tuple[object, ...], Lines] = None, (), []
        self._left_out = 0  # how many units there was no room for

    def heading(self, width: int) -> Line:
        palette, parts = self.palette, []
        if self._left_out:
            parts.append([seg(f"{self._left_out} units not drawn", palette.warning)])
        if isinstance(self.content.network, Network):
            signs = [seg("⠒⠒ +", palette.positive), seg("  ⠂⠂ −", palette.negative)]
            parts.append([seg("weights ", palette.dim), *signs])
            parts.append([seg("maps show each unit's output", palette.dim)])
        return joined(parts, "  ", width)

    def keys(self) -> Keys:
        change = ("enter", "tick") if self._panel.chosen.is_box else ("+ -", "change")
        keep = [("k", "keep")] * self.content.is_scratch
        return [("↑↓←→", "choose"), change, ("tab", "points"), *keep, ("R", "new seed")]

    def wanted_width(self) -> int | None:
        """With no network to draw, the map of the points gets the room."""
        return CONTROLS if isinstance(self.content.network, str) else None

    def draw(self, width: int, height: int) -> Lines:
        lines = self._panel.lay_out(self.content.controls, width, self.palette, self.focused)
        self._top = self.window(self._top, self._panel.row, height, len(lines))
        if len(lines) >= height:
            return lines[self._top :]
        if height - len(lines) >= ROOMY:
            lines += [[]]
        return lines + self._network(width, height - len(lines))

    def _network(self, width: int, height: int) -> Lines:
        """It is drawn again only if it has changed, so that the arrows answer at once."""
        network, key = self.content.network, (width, height, self.palette)
        if self._drawn[0] is network and self._drawn[1] == key:
            return self._drawn[2]
        self._left_out, margin = 0, int(width > 60)
        if isinstance(network, str):
            lines = [[], *self.note(network, width)][-height:]
        elif placing := place(network.levels, width - 2 * margin, height):
            shown = sum(map(len, placing.levels))
            self._left_out = sum(level.total for level in network.levels) - shown
            lines = indent(
                diagram(network, placing, width - 2 * margin, height, self.palette), margin
            )
        else:
            lines = self.note("`z` zooms in, to make room for the network.", width)
        self._drawn = network, key, lines
        return lines

    def press(self, key: str) -> Action | None:
        if key in ARROWS:
            self._panel.move(key)
            return ()
        if key in WORDS:
            return self._tweak(WORDS[key])
        return [LETTERS[key]] if key in LETTERS else None

    def click(self, column: int, row: int) -> Action:
        word = self._panel.click(column, self._top + row)
        return () if word is None else self._tweak(word)

    def _tweak(self, word: str) -> Action:
        return [f"tweak {self._panel.chosen.name} {word}".strip()]
