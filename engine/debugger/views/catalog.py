"""Every pane, by the name that users see. Its widget has the same name in tui/widgets."""

from . import plot
from .pane import Pane, always, has_examples, has_weights

PANES: dict[str, Pane] = {
    "plot": plot.PANE,
    **{n: Pane(str, has_weights) for n in ("weights", "graph", "blame", "contour")},
    **{n: Pane(str, has_examples) for n in ("examples", "why", "features")},
    **{n: Pane(str, always) for n in ("loss", "runs", "changes")},
}
