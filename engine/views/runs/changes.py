"""How the run in use differs from another: its settings, and the examples it fixed and broke."""

from dataclasses import dataclass, field
from typing import Any

from ...data.row_edits import RowEdits
from ...data.spelling import counted
from ...debugger.debugger import Debugger
from ...debugger.parsing import show_value
from ...debugger.runs import Run
from ...debugger.work import Work
from ..mentions import Mention, mention
from ..pane import Pane, always
from .comparison import compare
from .runs import compared

LISTED = 60  # the most entries of each list
LONGEST = 80  # the most characters of a setting's value


@dataclass(frozen=True)
class ChangesContent:
    runs: tuple[int, int]  # the other, then the one in use; counted from 1
    settings: list[tuple[str, str, str]]
    counts: tuple[int, int] | None = None  # fixed and broken; None if the data differ
    split: str = ""
    fixed: list[Mention] = field(default_factory=list)
    broken: list[Mention] = field(default_factory=list)
    fault: str = ""  # why the other run cannot be opened, as when its data has changed
    scores: str = ""  # the headline metric of each, on the same rows and labels
    edited: int = 0  # how many of those rows the two runs have edited differently


def content(debugger: Debugger) -> Work[ChangesContent]:
    number, dataset = compared(debugger), debugger.dataset
    other, runs = debugger.runs[number], (number + 1, debugger.current + 1)
    settings = _differences(other, debugger.run)
    if other.fault:
        return ChangesContent(runs, settings, fault=other.fault)
    found = None if other is debugger.run else (yield from compare(debugger, other.timeline))
    if not found:
        return ChangesContent(runs, settings)
    lists = []
    for some in (found.fixed, found.broken):
        yield 1.0
        lists.append([mention(dataset, row) for row in some[:LISTED].tolist()])
    counts = len(found.fixed), len(found.broken)
    return ChangesContent(
        runs, settings, counts, found.split, *lists, scores=found.scores, edited=found.edited
    )


def _differences(old: Run, new: Run) -> list[tuple[str, str, str]]:
    before, after, found = _settings(old), _settings(new), []
    values = old.settings(), new.settings()  # Long ones may differ only where they were cut.
    for key in before | after:
        if before.get(key) == after.get(key) and values[0].get(key) == values[1].get(key):
            continue
        name = key
        if key.startswith("features"):
            name = key.removesuffix(".kind")
            if name == key and not (key in before and key in after):
                continue  # A template that only one run has is named once, not key by key.
        found.append((name, before.get(key, "none"), after.get(key, "none")))
    return found[:LISTED]


def _settings(run: Run) -> dict[str, str]:
    settings = run.settings()
    found = {key: show_value(value)[:LONGEST] for key, value in settings.items()}
    found |= {key: _edited_rows(settings[key]) for key in RowEdits().settings() if key in settings}
    edits = (edit for edit in run.memo().edits if edit.key not in found)
    return found | {f"{edit.key} at {edit.step}": show_value(edit.value) for edit in edits}


def _edited_rows(edits: list[Any] | dict[str, Any]) -> str:
    """The examples that one of the keys names. Added rows have no numbers there."""
    numbers = [f"#{number}" for number in edits if not isinstance(number, dict)]
    if not numbers:
        return counted(len(edits), "row") if edits else "none"
    named = " ".join(numbers[:LISTED]) + (" ..." if len(numbers) > LISTED else "")
    return named if len(numbers) <= 2 else f"{counted(len(numbers), 'row')}: {named}"


PANE = Pane(content, always)
