"""What `train` says about the step that the cursor is on."""

from typing import Any

from ...engine.debugger.candidates import Candidates
from ...engine.debugger.findings.catalog import KINDS
from ...engine.debugger.findings.examination import cause_of_divergence, examine
from ...engine.debugger.findings.wording import as_json
from ...engine.debugger.runs import Run
from ...engine.debugger.work import finish
from ..data.row_groups import row_groups
from ..runs.runfile import problem_of
from .evaluation import evaluation, finite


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
    found |= evaluation(
        learner,
        state,
        lambda rows: row_groups(problem.examples.raw_data, problem.scenario.data, rows),
    )
    findings, diverged = finish(examine(run)), None
    if timeline.divergence and timeline.divergence.step == state.step:
        diverged = timeline.divergence.message
    elif learner.loss_name and found["train"]["loss"] is None:
        diverged = f"Diverged: the loss at step {state.step} overflows."
    if diverged and (cause := cause_of_divergence(findings)):
        diverged += f" The likely cause is {KINDS[cause.kind].cause}; see the findings."
    return found | {
        "candidates": _candidates(problem.search.candidates) if problem.search else None,
        "fingerprint": learner.fingerprint(state),
        "diverged": diverged,
        "skipped": 0 if problem.scenario.graph else problem.examples.skipped,
        "notes": list(problem.notes),  # a copy, since whoever gets the report may add to it
        "findings": [as_json(run, finding) for finding in findings],
    }


def _candidates(found: Candidates) -> list[dict[str, Any]]:
    return [
        {"name": each.name, "kept": index == found.chosen, "rows": found.rows}
        | finite(each.metrics or {})
        for index, each in enumerate(found.tried)
    ]
