"""Marks one hand-in. Its weights, metrics, features and rows are never used to give a mark."""

from __future__ import annotations

import math
import os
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

MOST_NAMED = 6  # A reason names no more than this many changes.
LONGEST = 300  # characters in one sentence of a reason, which may quote the student's own text


def mark_hand_in(homework: Problem, path: Path) -> tuple[float, str]:
    """The marks, and the reason for any that were lost and any change that was left out."""
    changes, marks, said = None, 0.0, []
    try:
        file = _read(path)
        changes = Changes(homework, file.run)
        problem = changes.problem()
        run = Run(problem, "", Timeline(problem.learner, changes.edits(problem)))
        marks, said = _judged(run, file.run)
        if said and not changes.refused and _has_other_weights(run.timeline, file.run):
            said.insert(0, "Training afresh does not give the weights that it was saved with.")
        # This is no fault of the student's if the teacher has kept some goals back.
        if said and file.run.scenario.get("exercise") != homework.resolved.values["exercise"]:
            said.append("These are the homework's goals; its own [exercise] differs.")
        if said and len(file.runs) > 1:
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
    return marks, " ".join(_cut(sentence, LONGEST) for sentence in said)


def _read(path: Path) -> runfile.RunFile:
    if not os.path.isfile(path):  # A pipe or a device might never come to an end.
        raise UserError("It is not a file." if os.path.exists(path) else "There is no such file.")
    try:
        return runfile.decode(path.read_bytes(), "The file")
    except OSError as error:
        raise UserError(f"It cannot be read: {error.strerror}.") from None


def _judged(run: Run, handed: StoredRun) -> tuple[float, list[str]]:
    """Train, and test the goals. Gives the marks, and sentences on any that were lost."""
    timeline, exercise = run.timeline, runfile.problem_of(run).written.exercise
    missed: dict[int, str] = {}
    stop = max(handed.frontier, 0)
    is_unfinished = stop < timeline.planned_end and not handed.divergence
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
