"""What `train` says about the step that the cursor is on."""

from typing import Any

from ..engine.debugger.candidates import Candidates
from ..engine.debugger.runs import Run
from ..engine.debugger.timeline.divergence import likely_cause
from ..engine.debugger.timeline.timeline import Timeline
from ..engine.figures import brief
from .evaluation import evaluation, finite
from .runs.runfile import problem_of

RUNAWAY = 1000  # a loss this many times its first value is on its way to overflowing


def report(run: Run) -> dict[str, Any]:
    """The report holds only what JSON can, so a value that is not finite becomes None."""
    problem, timeline = problem_of(run), run.timeline
    learner, state = timeline.learner, timeline.state
    dataset, task = learner.dataset, learner.dataset.task
    found: dict[str, Any] = {
        "scenario": problem.name,
        "step": state.step,
        "epoch": state.step // learner.batches.per_epoch,
        "parameters": learner.size,
        "features": dataset.inputs.width,
        "classes": task.class_names or None,
    }
    found |= evaluation(learner, state)
    diverged = None
    if timeline.divergence and timeline.divergence.step == state.step:
        diverged = timeline.divergence.message
    elif learner.loss_name and found["train"]["loss"] is None:
        cause = likely_cause(timeline.train_at(state.step))
        diverged = f"Diverged: the loss at step {state.step} overflows. {cause}"
    return found | {
        "candidates": _candidates(problem.search.candidates) if problem.search else None,
        "fingerprint": learner.fingerprint(state),
        "diverged": diverged,
        "skipped": 0 if problem.scenario.graph else problem.examples.skipped,
        "notes": problem.notes + ([] if diverged else _growth(timeline, found["train"]["loss"])),
    }


def _candidates(found: Candidates) -> list[dict[str, Any]]:
    return [
        {"name": each.name, "kept": index == found.chosen, "rows": found.rows}
        | finite(each.metrics or {})
        for index, each in enumerate(found.tried)
    ]


def _growth(timeline: Timeline, loss: float | None) -> list[str]:
    """A note if the run is diverging, though it has not overflowed yet."""
    weights_were_set = any(not edit.is_setting for edit in timeline.edits)
    if loss is None or weights_were_set:
        return []
    first = timeline.history.records[0]["train"]["loss"]
    if loss <= RUNAWAY * max(first, 1):
        return []
    cause = likely_cause(timeline.train_at(timeline.step))
    return [f"The training loss has grown from {brief(first, 3)} to {brief(loss, 3)}. {cause}"]
