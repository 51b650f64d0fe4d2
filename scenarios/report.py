"""What `train` says about the step that the cursor is on."""

import math
from typing import Any

import numpy as np

from ..engine.data.dataset import SPLITS, Dataset
from ..engine.data.metrics import Metrics
from ..engine.data.tasks import Classify
from ..engine.debugger.candidates import Candidates
from ..engine.debugger.runs import Run
from ..engine.debugger.timeline.divergence import likely_cause
from ..engine.debugger.timeline.timeline import Timeline
from ..engine.figures import brief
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
    for name, rows in dataset.splits.items():
        found[name] = None
        if len(rows):
            metrics = learner.measure(state, rows).items()
            finite = {key: value if math.isfinite(value) else None for key, value in metrics}
            found[name] = {"rows": len(rows), "loss": None} | finite
    found["baseline"] = _baseline(dataset)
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
    def figures(metrics: Metrics) -> dict[str, float | None]:
        return {name: value if math.isfinite(value) else None for name, value in metrics.items()}

    return [
        {"name": each.name, "kept": index == found.chosen, "rows": found.rows}
        | figures(each.metrics or {})
        for index, each in enumerate(found.tried)
    ]


def _baseline(dataset: Dataset) -> dict[str, Any] | None:
    """What always giving one answer scores, on the test rows or the last split that has rows."""
    task, splits = dataset.task, dataset.splits
    if not task.metric_names:
        return None
    rows = next(splits[name] for name in reversed(SPLITS) if len(splits[name]))
    if isinstance(task, Classify):  # Its answer is the commonest class at any threshold.
        task = Classify(task.classes)
    scores = task.constant_scores(dataset.labels[splits["train"]])
    metrics = task.measure(np.broadcast_to(scores, (len(rows), len(scores))), dataset.labels[rows])
    return {"rows": len(rows), "loss": None} | metrics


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
