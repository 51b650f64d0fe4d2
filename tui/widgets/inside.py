"""What the panes that look inside an encoder have in common: they follow the selected example."""

from typing import TypeVar

from .lines import Lines, seg
from .pane import Action, ScrollPane

View = TypeVar("View")
EMPTY = "This text has no words. Press t to try one."


class InsidePane(ScrollPane[View]):
    KEYS = (("↑↓", "scroll"), ("←→", "example"), ("t", "try your own"))

    def press(self, key: str) -> Action | None:
        return {"left": ["select -1"], "right": ["select +1"]}.get(key) or super().press(key)

    def under(self, head: Lines, body: Lines, height: int) -> Lines:
        """`head` stays put while the body scrolls. Both get a margin."""
        lines = head + self.scrolled(body, max(height - len(head), 1))
        return [[seg(" "), *line] for line in lines]
