"""What the panes that look inside an encoder have in common: they follow the selected example."""

from typing import TypeVar

from ....engine.arrays import Array
from ...drawing import picture
from ...drawing.fields import has_halves
from ...drawing.lines import Lines, indent
from ...terminal.palette import Palette
from ..pane import ExamplePane

Content = TypeVar("Content")
EMPTY = "This text has no words. Press t to try one."
FLOOR = 0.12  # the faintest grey that a feature map uses


class InsidePane(ExamplePane[Content]):
    def under(self, head: Lines, body: Lines, height: int) -> Lines:
        """`head` stays put while the body scrolls. Both get a margin."""
        return indent(head + self.scrolled(body, max(height - len(head), 1)))


def feature_map(
    values: Array, signed: bool, palette: Palette, marks: picture.Marks | None = None
) -> Lines:
    if signed:
        return picture.signed(palette, values, marks)
    # Greys are lifted off the background, so that a map where little fires still has an outline.
    floor = FLOOR if has_halves(palette) else 0
    return picture.grey(palette, floor + (1 - floor) * values, marks)
