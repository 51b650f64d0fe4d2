"""What the panes that look inside an encoder have in common: they follow the selected example."""

from typing import TypeVar

from ...drawing.lines import Lines, indent
from ..pane import ExamplePane

Content = TypeVar("Content")
EMPTY = "This text has no words. Press t to try one."


class InsidePane(ExamplePane[Content]):
    def under(self, head: Lines, body: Lines, height: int) -> Lines:
        """`head` stays put while the body scrolls. Both get a margin."""
        return indent(head + self.scrolled(body, max(height - len(head), 1)))
