"""The groups of rows on which the model does worst."""

from dataclasses import dataclass

from ...debugger.debugger import Debugger
from ...debugger.explain.rows.slices import Slices, find_slices
from ...debugger.work import Work
from ...figures import brief, counted
from ..pane import Pane, has_examples


@dataclass(frozen=True)
class SliceRow:
    condition: str
    filter: str
    rows: int
    error: str
    others: str
    share: float  # its error, as a share of the worst one's


@dataclass(frozen=True)
class SlicesContent:
    slices: list[SliceRow]
    measure: str  # the title of the errors
    looked_at: str  # such as "800 validation rows"
    verdict: str  # why there is no slice, if there is none
    filter: str  # the one in force


def content(debugger: Debugger) -> Work[SlicesContent]:
    slices, chooses = (yield from find_slices(debugger)), debugger.dataset.task.chooses

    def written(error: float) -> str:
        return f"{error:.1%}" if chooses else brief(error, 3)

    worst = max((one.error for one in slices.found), default=1)
    rows = [
        SliceRow(
            one.condition,
            one.filter,
            len(one.examples),
            written(one.error),
            written(one.others),
            one.error / worst,
        )
        for one in slices.found
    ]
    return SlicesContent(
        rows,
        "wrong" if chooses else "mean error",
        counted(slices.rows, f"{slices.split} row"),
        "" if rows else _verdict(slices),
        debugger.display.filter,
    )


def _verdict(slices: Slices) -> str:
    if not slices.error:
        return "The model makes no mistake on these rows."
    if not slices.tried:
        return "There are too few rows, or no columns but pixels, to make groups of."
    return (
        f"No group does worse than chance would explain, of the {slices.tried:,} that could be "
        "made. `filter mistakes` lists the rows one by one."
    )


PANE = Pane(content, lambda learner: has_examples(learner) and not learner.language)
