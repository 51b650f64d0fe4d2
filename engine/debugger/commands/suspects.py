"""Commands that find the rows whose label is likely to be wrong, and review them."""

import numpy as np

from ...errors import UserError, suggest
from ...figures import counted
from ...views import layout
from ...views.examples.reviewing import ranking, review
from ...views.mentions import caption, true_label
from ..debugger import Debugger
from ..explain.rows.review import Decision, Label, Verb, label_of
from ..explain.rows.suspects import Ranking, require_labels
from ..findings.examination import examine
from ..parsing.values import read_count
from ..work import Work, part
from .command import Reply, command
from .row_editing import edit_rows

LISTED = 20  # how many rows are printed where there is no pane
PANES = ("suspects", "why", "map")
VERBS = ("relabel", "drop", "keep", "undo", "apply")


@command("suspects [COUNT]")
def suspects(debugger: Debugger, argument: str) -> Work[Reply]:
    """List the rows whose label is likeliest to be wrong, to relabel, drop or keep."""
    count = read_count(argument) if argument else LISTED
    found = yield from ranking(debugger)
    if "suspects" not in layout.visible(debugger):
        debugger.show(panes=PANES, zoom=False)
    layout.reveal(debugger, "suspects")
    _select_undecided(debugger, found, 0)
    warning = yield from part(leak_warning(debugger), 1, 0)
    said = warning or _introduction(debugger, found)
    return Reply(said, output=lambda: f"{_listing(debugger, found, count)}\n{warning}".rstrip())


def leak_warning(debugger: Debugger, doctor: str = ":doctor") -> Work[str]:
    """A column that repeats the labels, right or wrong, makes the model agree with them all."""
    leaks = [found for found in (yield from examine(debugger.run)) if found.kind == "leak"]
    if not leaks:
        return ""
    return (
        f"A leak hides wrong labels, and the column {leaks[0].columns[0]} gives the answer away. "
        f"Cure that first: `{doctor}` shows how."
    )


def _introduction(debugger: Debugger, found: Ranking) -> str:
    """The `why` pane is of the cursor's step, at which the model may agree with a wrong label."""
    said = "The likeliest wrong label is first. Mark rows, then `enter` trains on the changes."
    if debugger.state.step > found.last_step:
        said += f" Scores stop at step {found.last_step}, before rows were learned by heart."
    return said


def _listing(debugger: Debugger, found: Ranking, count: int) -> str:
    dataset = debugger.dataset
    lines = [f"Of {len(found.rows):,} training and validation rows, the likeliest to be wrong:"]
    for row, score, suggested in zip(
        found.rows[:count].tolist(), found.score, found.suggested, strict=False
    ):
        label, answer = true_label(dataset, row), dataset.task.name(suggested)
        labels = label if label == answer else f"{label} -> {answer}"
        lines.append(f"  {score:.4f}  example {row + 1}  {labels}  {caption(dataset, row)[:60]}")
    return "\n".join(line.rstrip() for line in lines)


def _select_undecided(debugger: Debugger, found: Ranking, start: int) -> None:
    """Select the first row with no decision, from an index of the ranking on."""
    decided = review(debugger).decisions
    rest = (row for row in map(int, found.rows[start:]) if row not in decided)
    debugger.show(example=next(rest, int(found.rows[max(start - 1, 0)])), tried=None)


def _choices(debugger: Debugger) -> list[str]:
    return [*VERBS, *(f"relabel {name}" for name in debugger.dataset.task.class_names)]


@command("review relabel [LABEL] | drop | keep | undo | apply", _choices)
def review_rows(debugger: Debugger, argument: str) -> Work[Reply]:
    """Decide on the selected suspect, and go to the next. `apply` makes one run of them all."""
    verb, _, typed = (word.strip() for word in argument.partition(" "))
    require_labels(debugger.learner)
    if verb not in VERBS:
        raise UserError(f"`review` cannot {verb!r}. {suggest(verb, VERBS)}")
    if typed and verb != "relabel":
        raise UserError(f"`review {verb}` takes nothing more. `select N` chooses the row.")
    if verb == "apply":
        return (yield from _apply(debugger))
    if verb == "undo":
        return _undo(debugger)
    return (yield from _decide(debugger, verb, typed))


def _decide(debugger: Debugger, verb: Verb, typed: str) -> Work[Reply]:
    dataset, row = debugger.dataset, debugger.example
    if debugger.display.example is None or debugger.display.tried is not None:
        raise UserError("No row is selected. `suspects` selects the first one to review.")
    if row in dataset.splits["test"]:
        raise UserError(f"Example {row + 1} is a test row, and those are not reviewed.")
    if verb == "relabel" and not (typed or dataset.task.chooses):
        raise UserError("Give the right number, as in `review relabel 12.5`.")
    new: Label | None = dataset.label(typed) if typed else None
    found = yield from ranking(debugger)
    index = int(np.flatnonzero(found.rows == row)[0])
    old = label_of(dataset, dataset.labels[row])
    if verb == "relabel" and not typed:
        new = label_of(dataset, found.rival[index])
    review(debugger).decide(row, Decision("keep", old) if new == old else Decision(verb, old, new))
    # The next row may have a decision already, so that a held key can correct a stretch of them.
    debugger.show(example=int(found.rows[min(index + 1, len(found.rows) - 1)]))
    return Reply()


def _undo(debugger: Debugger) -> Reply:
    made = review(debugger)
    if not (unapplied := made.unapplied(debugger.dataset)):
        raise UserError("No decision is waiting. `undo` takes back those that have been applied.")
    row = next(reversed(unapplied))
    del made.decisions[row]
    debugger.show(example=row, tried=None)
    return Reply()


def _apply(debugger: Debugger) -> Work[Reply]:
    made, dataset = review(debugger), debugger.dataset
    if not (changes := made.changes(dataset)):
        raise UserError("There is nothing to apply, since no row is marked to relabel or drop.")
    in_sight = "suspects" in layout.visible(debugger)
    said = f"Applied {counted(len(changes), 'decision')}."
    reply = yield from part(edit_rows(debugger, made.edits(dataset), said), 0, 0.7)
    if in_sight and not debugger.timeline.divergence:  # The new run may doubt other rows.
        _select_undecided(debugger, (yield from part(ranking(debugger), 0.7, 0.3)), 0)
    return Reply(f"{reply.message} `:export` writes the corrected file.")
