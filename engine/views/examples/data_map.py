"""Every row as a point: how sure the run was of its label, against how much that wavered."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, evenly
from ...debugger.debugger import Debugger
from ...debugger.explain.rows.suspects import can_rank
from ..pane import Pane
from .reviewing import known_ranking

MOST = 3000  # rows, taken evenly from the ranking so that the map's densities are true


@dataclass(frozen=True)
class MapContent:
    points: Array  # (rows, 2): the variability, then the confidence or the residual
    doubted: Array
    selected: Array  # the same for the selected row, which may not be among the suspects
    chooses: bool


def content(debugger: Debugger) -> MapContent | None:
    if not (found := known_ranking(debugger)):
        return None
    shown = evenly(np.arange(len(found.rows)), MOST)
    here = np.flatnonzero(found.rows == debugger.example)
    points, selected = (
        np.column_stack((found.variability[some], found.confidence[some])) for some in (shown, here)
    )
    return MapContent(points, found.doubted[shown], selected, debugger.dataset.task.chooses)


PANE = Pane(content, can_rank)
