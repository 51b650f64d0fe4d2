"""What the user is told on opening a run, at the end of its training, and on closing it."""

import math
import shlex

from ...engine.data.metric_names import spoken
from ...engine.debugger.findings.examination import examine
from ...engine.debugger.findings.wording import in_brief
from ...engine.debugger.lessons.goals import Goals
from ...engine.debugger.lessons.puzzle import Puzzle
from ...engine.debugger.work import Work
from ...engine.views.scoring import metrics_now
from ...scenarios.problem import Problem
from ...scenarios.trainer import Trainer
from ..drawing.text import metric
from .keeper import Keeper


def about(problem: Problem) -> str:
    # A note that ends in a setting to copy has no full stop, and would run into the next.
    notes = [note if note.endswith(".") else f"{note} ·" for note in problem.notes]
    parts = [problem.scenario.description, *notes, problem.credit]
    return " ".join(filter(None, parts)).removesuffix(" ·")


def verdict(trainer: Trainer, in_a_lesson: bool) -> Work[str]:
    """How a run has turned out, if it has come to its end."""
    debugger, timeline, problem = trainer.debugger, trainer.debugger.timeline, trainer.problem
    if timeline.step < timeline.end:
        return ""
    split, name = list(timeline.history.rows)[-1], debugger.learner.headline
    results = yield from metrics_now(debugger, split)
    if "loss" in results and (results[name] is None or math.isnan(results[name])):
        name = "loss"  # For one example, or labels that are all alike, r2 has no value.
    said = [f"Done: {split} {spoken(name)} {metric(name, results[name])}."]
    # A puzzle is judged where it ends, so the best epoch would lead its solver astray.
    if not problem.is_puzzle and (best := timeline.history.best()) not in (None, timeline.step):
        said.append(f"The best epoch ended at step {best}; `B` goes there.")
    said.append(in_brief((yield from examine(debugger.run))))
    # An untouched scenario's description is about this very result.
    if len(debugger.runs) == 1 and not (
        timeline.edits or in_a_lesson or problem.is_puzzle or problem.document.overridden
    ):
        said.append(problem.scenario.description)
    return " ".join(filter(None, said))


def about_handing_in(exercise: Goals | None) -> str:
    """What a student should know on saving a homework. A built-in puzzle is not handed in."""
    if not exercise or (isinstance(exercise, Puzzle) and exercise.is_in_series):
        return ""
    if exercise.card.refusal:
        return "Do not hand it in yet: it has a change that is not allowed."
    return "Hand in that file." if exercise.done else "Save it again once every goal is met."


def how_to_go_on(problem: Problem, keeper: Keeper, from_python: bool) -> list[str]:
    """What `stepgrad resume` alone would not bring back."""
    words: list[str] = []
    path = shlex.quote(str(keeper.slot.path))
    # Rows that were given from Python have no file, so no script could name them.
    no_script = problem.data_cache.table is not None
    if keeper.unrecorded and (keeper.unsaved or no_script):
        words.append("You had said:\n" + "\n".join(keeper.unrecorded))
    elif keeper.unrecorded:
        words.append(
            f"What you narrated is kept with the recent run of {problem.name}. "
            f"Open it, and `record` writes the script: stepgrad {path}"
        )
    if keeper.has_written and from_python and _uses_functions(problem):
        words.append(
            "This run has functions or ops from Python, so `stepgrad resume` needs "
            "--plugin FILE.py to define them. Or go on from Python, with "
            f"open_ui(load({str(keeper.slot.path)!r}, templates=...))."
        )
    return words


def _uses_functions(problem: Problem) -> bool:
    has_custom = any(template.kind == "custom" for template in problem.templates)
    return has_custom or bool(problem.data_cache.resources.ops)
