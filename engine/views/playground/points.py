"""The playground's map, whose points can be edited, with the loss beneath it."""

from dataclasses import dataclass

from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ..overview import boundary, loss
from ..pane import Pane
from .playground import is_planar


@dataclass(frozen=True)
class PointsContent:
    boundary: boundary.BoundaryContent
    loss: loss.LossContent
    headline: str  # the metric that the heading gives
    edited: int  # how many of the boundary's points have an edit. They come first.
    can_undo: bool


def content(debugger: Debugger) -> Work[PointsContent]:
    curves, dataset = (yield from loss.content(debugger)), debugger.dataset
    drawn = yield from boundary.content(debugger)
    edited = min(dataset.edited_in("train"), len(drawn.points))
    return PointsContent(drawn, curves, debugger.learner.headline, edited, bool(dataset.edits))


PANE = Pane(content, is_planar)
