"""How the run in use differs from another: its settings, and the examples it fixed and broke."""

from dataclasses import dataclass, field

import numpy as np

from ...arrays import Rows
from ..debugger import Debugger
from ..runs import Run
from ..typed import show_value
from ..work import Work
from .listing import blank_scoreboard, fill, scoreboard, true_label
from .pane import Pane, always, has_examples
from .runs import compared

LISTED = 60


@dataclass(frozen=True)
class Change:
    example: int
    label: str
    caption: str


@dataclass(frozen=True)
class ChangesView:
    runs: tuple[int, int]  # the other, then the one in use; counted from 1
    settings: list[tuple[str, str, str]]
    counts: tuple[int, int] | None = None  # fixed and broken; None if the data differ
    split: str = ""
    fixed: list[Change] = field(default_factory=list)
    broken: list[Change] = field(default_factory=list)


def look(debugger: Debugger) -> Work[ChangesView]:
    number, dataset = compared(debugger), debugger.dataset
    other, runs = debugger.runs[number], (number + 1, debugger.current + 1)
    settings, learner = _differences(other, debugger.run), other.timeline.learner
    same = (
        learner.dataset.table is dataset.table
        and learner.dataset.task.headline == dataset.task.headline
    )
    if other is debugger.run or not (same and has_examples(learner)):
        return ChangesView(runs, settings)
    split = "validation" if len(dataset.splits["validation"]) else "train"
    rows, key = dataset.splits[split], (other.timeline, other.timeline.step, dataset)
    old = debugger.kept("other", key) or debugger.keep(
        "other", key, blank_scoreboard(learner, rows)
    )
    yield from fill(old, learner, other.timeline.state)
    new = yield from scoreboard(debugger, rows, "changes")
    if old.right is None or new.right is None:
        # A number counts as fixed or broken if its error halved or doubled, and not by a hair.
        was, now = (np.abs(board.predicted - dataset.truth[rows]) for board in (old, new))
        hair = 0.05 * dataset.truth[rows].std()
        fixed, broken = (2 * now < was) & (was - now > hair), (2 * was < now) & (now - was > hair)
    else:
        fixed, broken = new.right & ~old.right, old.right & ~new.right

    def listed(which: Rows) -> list[Change]:
        return [
            Change(r + 1, true_label(dataset, r), dataset.caption(r)[:200])
            for r in which[:LISTED].tolist()
        ]

    counts = int(fixed.sum()), int(broken.sum())
    return ChangesView(runs, settings, counts, split, listed(rows[fixed]), listed(rows[broken]))


def _differences(old: Run, new: Run) -> list[tuple[str, str, str]]:
    before, after = _settings(old), _settings(new)
    # A template that only one run has is named once, not key by key.
    return [
        (
            key.removesuffix(".kind") if key.startswith("features") else key,
            before.get(key, "none"),
            after.get(key, "none"),
        )
        for key in before | after
        if before.get(key) != after.get(key)
        and (
            (key in before and key in after)
            or not key.startswith("features")
            or key.endswith(".kind")
        )
    ][:LISTED]


def _settings(run: Run) -> dict[str, str]:
    found = {key: show_value(value)[:80] for key, value in run.settings().items()}
    edits = (edit for edit in run.memo().edits if edit.key not in found)
    return found | {f"{edit.key} at {edit.step}": show_value(edit.value) for edit in edits}


PANE = Pane(look, always)
