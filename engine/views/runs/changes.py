"""How the run in use differs from another: its settings, and the examples it fixed and broke."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from ...data.row_edits import RowEdits
from ...debugger.debugger import Debugger
from ...debugger.parsing.values import show_value
from ...debugger.runs import Run
from ...debugger.work import Work
from ...figures import counted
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
    before, after = _settings(old), _settings(new)
    values = old.settings(), new.settings()  # Long ones may differ only where they were cut.
    keys = [(key, key) for key in before | after if not key.startswith("features.")]
    return [
        ((now or was).removesuffix(".kind"), before.get(was, "none"), after.get(now, "none"))
        for was, now in [*keys, *_template_keys(before, after)]
        if before.get(was) != after.get(now) or values[0].get(was) != values[1].get(now)
    ][:LISTED]


def _template_keys(before: dict[str, str], after: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each key of a template in one run, with the same key in the other, or else with "".

    Taking a template out renumbers the rest, so they are matched by kind and not by number.
    """
    olds, news = (
        [key for key in settings if key.startswith("features.") and key.endswith(".kind")]
        for settings in (before, after)
    )
    matcher = SequenceMatcher(None, [before[key] for key in olds], [after[key] for key in news])
    for change, start, stop, new_start, new_stop in matcher.get_opcodes():
        for was, now in zip_longest(olds[start:stop], news[new_start:new_stop], fillvalue=""):
            if change != "equal":
                yield was, now  # A template that only one run has is named once, not key by key.
                continue
            old, new = was.removesuffix("kind"), now.removesuffix("kind")
            twins = ((key, new + key.removeprefix(old)) for key in before if key.startswith(old))
            yield from (keys for keys in twins if keys[1] in after)


def _settings(run: Run) -> dict[str, str]:
    settings = run.settings()
    found = {key: show_value(value)[:LONGEST] for key, value in settings.items()}
    found |= {key: _edited_rows(settings[key]) for key in RowEdits().settings() if key in settings}
    edits = (edit for edit in run.progress.edits if edit.key not in found)
    return found | {f"{edit.key} at {edit.step}": show_value(edit.value) for edit in edits}


def _edited_rows(edits: list[Any] | dict[str, Any]) -> str:
    """The examples that one of the keys names. Added rows have no numbers there."""
    numbers = [f"#{number}" for number in edits if not isinstance(number, dict)]
    if not numbers:
        return counted(len(edits), "row") if edits else "none"
    named = " ".join(numbers[:LISTED]) + (" ..." if len(numbers) > LISTED else "")
    return named if len(numbers) <= 2 else f"{counted(len(numbers), 'row')}: {named}"


PANE = Pane(content, always)
