"""How the run in use differs from another: its settings, and the examples it fixed and broke."""

from dataclasses import dataclass, field

import numpy as np

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...debugger.parsing import show_value
from ...debugger.runs import Run
from ...debugger.work import Work
from ..mentions import Mention, mention
from ..pane import Pane, always, has_examples
from ..scoring import Scoreboard, blank_scoreboard, fill, judging_split, scoreboard
from .runs import compared

LISTED = 60  # the most entries of each list
LONGEST = 80  # the most characters of a setting's value
# An error must change by this fraction of the labels' standard deviation in order to count.
LEAST_CHANGE = 0.05


@dataclass(frozen=True)
class ChangesContent:
    runs: tuple[int, int]  # the other, then the one in use; counted from 1
    settings: list[tuple[str, str, str]]
    counts: tuple[int, int] | None = None  # fixed and broken; None if the data differ
    split: str = ""
    fixed: list[Mention] = field(default_factory=list)
    broken: list[Mention] = field(default_factory=list)
    fault: str = ""  # why the other run cannot be opened, as when its data has changed


def content(debugger: Debugger) -> Work[ChangesContent]:
    number, dataset = compared(debugger), debugger.dataset
    other, runs = debugger.runs[number], (number + 1, debugger.current + 1)
    settings = _differences(other, debugger.run)
    if other.fault:
        return ChangesContent(runs, settings, fault=other.fault)
    learner = other.timeline.learner
    same = (
        learner.dataset.table is dataset.table
        and learner.dataset.task.headline == dataset.task.headline
    )
    if other is debugger.run or not (same and has_examples(learner)):
        return ChangesContent(runs, settings)
    split = judging_split(dataset)
    rows, key = dataset.splits[split], (other.timeline, other.timeline.step, dataset)
    old = debugger.kept("other", key) or debugger.keep(
        "other", key, blank_scoreboard(learner, rows)
    )
    yield from fill(old, learner, other.timeline.state)
    new = yield from scoreboard(debugger, rows, "changes")
    fixed, broken = (rows[mask] for mask in _fixed_and_broken(old, new, dataset.labels[rows]))
    lists = []
    for some in (fixed, broken):
        yield 1.0
        lists.append([mention(dataset, row) for row in some[:LISTED].tolist()])
    return ChangesContent(runs, settings, (len(fixed), len(broken)), split, *lists)


def _fixed_and_broken(old: Scoreboard, new: Scoreboard, labels: Array) -> tuple[Array, Array]:
    if old.right is not None and new.right is not None:
        return new.right & ~old.right, old.right & ~new.right
    # A number counts as fixed or broken if its error halved or doubled.
    was, now = np.abs(old.predicted - labels), np.abs(new.predicted - labels)
    counts = np.abs(was - now) > LEAST_CHANGE * labels.std()
    return counts & (2 * now < was), counts & (2 * was < now)


def _differences(old: Run, new: Run) -> list[tuple[str, str, str]]:
    before, after, found = _settings(old), _settings(new), []
    for key in before | after:
        if before.get(key) == after.get(key):
            continue
        name = key
        if key.startswith("features"):
            name = key.removesuffix(".kind")
            if name == key and not (key in before and key in after):
                continue  # A template that only one run has is named once, not key by key.
        found.append((name, before.get(key, "none"), after.get(key, "none")))
    return found[:LISTED]


def _settings(run: Run) -> dict[str, str]:
    found = {key: show_value(value)[:LONGEST] for key, value in run.settings().items()}
    edits = (edit for edit in run.memo().edits if edit.key not in found)
    return found | {f"{edit.key} at {edit.step}": show_value(edit.value) for edit in edits}


PANE = Pane(content, always)
