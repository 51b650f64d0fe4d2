"""Marks one hand-in. Its weights, metrics, features and rows are never used to give a mark."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...engine.debugger.breakpoints.conditions import failure
from ...engine.debugger.runs import Run
from ...engine.debugger.timeline.timeline import Timeline
from ...engine.debugger.work import finish
from ...engine.errors import UserError
from ..files.printable import printable
from ..problem import Problem
from ..runs import runfile
from ..runs.runfile import StoredRun
from .changes import Changes
from .hidden_test import HiddenTest
from .opening import open_hand_in

MOST_NAMED = 6  # A reason names no more than this many changes.
LONGEST = 300  # characters in one sentence of a reason, which may quote the student's own text


def mark_hand_in(homework: Problem, path: Path, hidden: HiddenTest | None) -> tuple[float, str]:
    """The marks, and the reason for any that were lost and any change that was left out."""
    changes, handed, marks, said = None, None, 0.0, []
    try:
        sent = open_hand_in(path)
        file = None if isinstance(sent, dict) else sent
        handed = sent if isinstance(sent, dict) else sent.run.scenario
        changes = Changes(homework, file.run if file else handed)
        problem = changes.problem()
        edits = changes.edits(problem)
        problem = hidden.of(problem) if hidden else problem
        run = Run(problem, "", Timeline(problem.learner, edits))
        marks, said = _judged(run, _stop(file.run, changes) if file else None)
        if said and file and not changes.refused and _has_other_weights(run.timeline, file.run):
            said.insert(0, "Training afresh does not give the weights that it was saved with.")
        if hidden and any("test." in sentence for sentence in said):
            said.append("The test rows were the hidden ones.")
        # This is no fault of the student's if the teacher has kept some goals back.
        if said and handed.get("exercise") != homework.resolved.values["exercise"]:
            said.append("These are the homework's goals; its own [exercise] differs.")
        if said and file and len(file.runs) > 1:
            said.append(f"Of its {len(file.runs)} runs, the one in use was run {file.current + 1}.")
    except UserError as error:
        said = [f"It cannot be trained: {error}" if changes else str(error)]
    except MemoryError:
        raise
    except Exception as error:  # A file made by hand can fail anywhere, and the rest must go on.
        marks, said = 0.0, [f"It cannot be marked: {type(error).__name__}: {error}"]
    if changes and (refused := changes.refused):
        more = f"; and {len(refused) - MOST_NAMED} more" if len(refused) > MOST_NAMED else ""
        named = "; ".join(_cut(name, 60) for name in refused[:MOST_NAMED])
        said.insert(0, f"Marked without what may not be changed: {named}{more}.")
    if said and handed and (title := handed.get("title", "")) != homework.written.title and title:
        said.insert(0, f"It may be for another homework: its title is {_cut(repr(title), 60)}.")
    return marks, " ".join(_cut(sentence, LONGEST) for sentence in said)


def _stop(handed: StoredRun, changes: Changes) -> int | None:
    """The step that its training was left at, or None if it went on to its own end."""
    if handed.divergence:
        return None
    # With other rows or another batch, its epochs had more or fewer steps than ours do.
    if any(key.startswith(("data", "the contents", "train.batch")) for key in changes.refused):
        lengths = [edit.value for edit in handed.edits if edit.key == "train.epochs"]
        epochs = lengths[-1] if lengths else changes.epochs
        if handed.frontier >= epochs > 0 and handed.frontier % epochs == 0:
            return None
    return max(handed.frontier, 0)


def _judged(run: Run, stop: int | None) -> tuple[float, list[str]]:
    """Train, and test the goals. Gives the marks, and sentences on any that were lost."""
    timeline, exercise = run.timeline, runfile.problem_of(run).written.exercise
    missed: dict[int, str] = {}
    stop = timeline.planned_end if stop is None else stop
    is_unfinished = stop < timeline.planned_end
    if is_unfinished:
        finish(timeline.seek(stop))
        missed = dict(_missed(run))
    # Stopping at a lucky step is a way to change the run's length, so it needs the same leave.
    if not (is_unfinished and exercise.allows("train.epochs")):
        finish(timeline.complete())
        missed = dict(_missed(run)) | missed
    if timeline.divergence:
        return 0.0, [timeline.divergence.message]
    said = [f"Goal {number}: {why}" for number, why in sorted(missed.items())]
    if said and is_unfinished:
        said.insert(0, f"It was trained only to step {stop:,} of {timeline.planned_end:,}.")
    if any(not exercise.goals[number - 1].marks for number in missed):
        return 0.0, [*said, "A goal with no marks of its own must hold for any to be earned."]
    met = (goal for number, goal in enumerate(exercise.goals, 1) if number not in missed)
    return math.fsum(goal.marks for goal in met), said


def _missed(run: Run) -> Iterator[tuple[int, str]]:
    for number, goal in enumerate(runfile.problem_of(run).written.exercise.goals, 1):
        try:
            if why := failure(run, goal.condition):
                yield number, f"{why}."
        except UserError as error:  # The student's model may lack what the goal names.
            yield number, str(error)


def _has_other_weights(timeline: Timeline, handed: StoredRun) -> bool:
    """This changes no mark. It explains one that is lower than the file's own figures promise."""
    if timeline.divergence:
        return False
    finish(timeline.seek(handed.step))
    ours, theirs = timeline.state.array, handed.state.unpack()
    return ours.shape != theirs.shape or not np.allclose(ours, theirs, rtol=1e-2, atol=1e-4)


def _cut(text: str, length: int) -> str:
    text = " ".join(printable(text[: 2 * length]).split())
    return text if len(text) <= length else f"{text[: length - 3]}..."
