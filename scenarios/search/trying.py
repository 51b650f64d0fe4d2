"""Trains one candidate, and measures it on held-out rows. Test rows never take part."""

from dataclasses import dataclass, replace

import numpy as np

from ...engine.arrays import Array, Rows
from ...engine.data.metrics import Metrics, merit
from ...engine.data.row_edits import RowEdits
from ...engine.debugger.runs import Memo, Run
from ...engine.debugger.timeline.timeline import Timeline
from ...engine.debugger.work import Work, part
from ...engine.models.judging import default_monitor, has_telling_loss, undefined_metrics
from ...engine.models.learner import Learner
from ...engine.models.state import Diverged
from ..data.copies import copy_groups
from ..problem import Problem

ENOUGH = 400  # fewer validation rows would choose by luck, so folds are used
FOLDS, HELD_OUT = 5, 600  # Only so many of the folds are used as it takes to hold out so many rows.
GROUPS = 20  # The held-out rows are dealt into so many, to tell how much a metric owes to luck.
LOOKS = 10  # at the held-out rows, in the course of a fold's training
UPDATES = 5_000  # A longer run that the user has asked for is tried for only so long.


@dataclass(frozen=True)
class Result:
    metrics: Metrics
    merit: float  # the judging metric, with its sign such that higher is better
    partial_merits: Array  # the same, with each group of rows left out in turn
    run: Memo | None  # if the trial was the very run that the scenario describes

    def is_clearly_worse_than(self, other: "Result") -> bool:
        """By more than the standard error of the gap, which the jackknife estimates."""
        with np.errstate(invalid="ignore"):  # A group may hold all the rows of a rare class.
            gaps = other.partial_merits - self.partial_merits
        gaps = gaps[np.isfinite(gaps)]
        error = float(np.sqrt((len(gaps) - 1) * gaps.var())) if len(gaps) > 1 else 0.0
        return other.merit - self.merit > error


def judging_metric(problem: Problem) -> str:
    """The user's monitor, or else the loss, wherever those can tell the candidates apart."""
    train, examples = problem.written.train, problem.examples
    if not examples.task.chooses:  # A log target changes the loss, but not the error.
        error = "mae" if train.loss == "absolute" else "rmse"
        return error if train.monitor in (None, "loss") else train.monitor
    learner = problem.learner
    name = train.monitor or ("loss" if has_telling_loss(learner) else default_monitor(learner))
    rows = np.concatenate(folds(problem) or [examples.splits["validation"]])
    is_undefined = len(rows) and name in undefined_metrics(examples.task, examples.labels[rows])
    return "loss" if is_undefined else name


def folds(problem: Problem) -> list[Rows]:
    """The rows to hold out in each round. There are no rounds if the validation rows will do."""
    data, examples = problem.scenario.data, problem.examples
    validation = examples.splits["validation"]
    # Rows that were split by group, by time or by file differ in a way that folds would hide.
    if len(validation) >= ENOUGH or data.group or data.time or data.validation_file:
        return []
    rows = np.sort(np.concatenate([examples.splits["train"], validation]))
    fold = _dealt(problem, rows, FOLDS)
    count = min(FOLDS, -(-HELD_OUT * FOLDS // len(rows)))
    return [rows[fold == number] for number in range(count) if (fold == number).any()]


def _dealt(problem: Problem, rows: Rows, parts: int) -> Array:
    """For each row, one of so many parts, at random. A copy goes with its original."""
    dealt = np.random.default_rng(0).permutation(len(rows)) % parts
    if copies := problem.scenario.data.copies:
        return dealt[copy_groups(problem.examples.raw_data.table, copies, rows)]
    return dealt


def try_out(problem: Problem) -> Work[Result | None]:
    """Give None if it diverges."""
    tried, scores = _as_tried(problem), []
    held_out, run = folds(tried), Run(tried)
    learner, rounds = tried.learner, held_out or [tried.examples.splits["validation"]]
    for number, rows in enumerate(rounds):
        work = _in_a_fold(tried, rows) if held_out else _as_a_run(run.timeline)
        if (found := (yield from part(work, number / len(rounds), 1 / len(rounds)))) is None:
            return None
        scores.append(found)
    scores, rows, name = np.concatenate(scores), np.concatenate(rounds), judging_metric(tried)
    metrics = learner.measure_scores(scores, rows)
    if not np.isfinite(metrics["loss"]):
        return None
    group = np.arange(len(rows)) % GROUPS
    others = [group != number for number in np.unique(group)] if len(rows) > 1 else []
    partial = [merit(name, learner.measure_scores(scores[k], rows[k])[name]) for k in others]
    memo = run.memo() if tried is problem and not held_out else None
    return Result(metrics, merit(name, metrics[name]), np.array(partial), memo)


def _as_tried(problem: Problem) -> Problem:
    """Edits to the rows are left out, so that an edited run differs by them alone."""
    data = problem.written.data
    if data != data.unedited:
        problem = problem.changed(RowEdits().settings())
    if problem.written.model.threshold is not None:  # It must have no effect on the weights.
        problem = problem.changed({"model.threshold": None})
    learner = problem.learner
    epochs = max(1, UPDATES // learner.batches.per_epoch)
    is_given = problem.document.values.get("train", {}).keys() & {"epochs", "batch"}
    if is_given and learner.train.epochs > epochs:
        return problem.changed({"train.epochs": epochs})
    return problem


def _as_a_run(timeline: Timeline) -> Work[Array | None]:
    """The validation rows' scores, at the step that the run keeps."""
    yield from timeline.complete()
    learner, dataset = timeline.learner, timeline.learner.dataset
    if timeline.divergence:
        return None
    return learner.scores(timeline.state, dataset.inputs, dataset.splits["validation"])


def _in_a_fold(problem: Problem, rows: Rows) -> Work[Array | None]:
    """These rows' scores, after training on the others. Nobody will rewind it, so it needs no
    timeline, and its best epoch is picked from only a few."""
    whole = problem.learner
    dataset, splits, train = whole.dataset, whole.dataset.splits, whole.train
    others = np.setdiff1d(np.concatenate([splits["train"], splits["validation"]]), rows)
    dataset = replace(dataset, splits={"train": others, "validation": rows, "test": rows[:0]})
    learner = type(whole)(dataset, whole.model, train)
    # With no validation rows, the run itself will have no way to pick its best epoch.
    keeps_best = train.keep != "last" and len(splits["validation"]) > 0
    state, found = learner.start(), []
    for look in range(1, LOOKS + 1):
        epoch = -(-train.epochs * look // LOOKS)
        try:
            learner.advance(state, epoch * learner.batches.per_epoch, train)
        except Diverged:
            return None
        if keeps_best or look == LOOKS:
            found.append(learner.scores(state, dataset.inputs, rows))
        yield look / LOOKS
    return at_best_epochs(whole, found, rows, _dealt(problem, rows, 2) == 0)


def at_best_epochs(learner: Learner, looks: list[Array], rows: Rows, half: Array) -> Array:
    """Each half of the rows' scores, from the look at which the other half did best.

    Rows that picked their own epoch would flatter the model, and most of all a network, whose
    scores vary the most from one epoch to the next.
    """

    def best_for(pickers: Array) -> Array:
        def standing(scores: Array) -> list[float]:
            metrics = learner.measure_scores(scores[pickers], rows[pickers])
            # As in a run, the loss settles a tie.
            return [merit(each, metrics[each]) for each in (learner.monitor, "loss")]

        return max(looks, key=standing) if pickers.any() else looks[-1]

    return np.where(half[:, None], best_for(~half), best_for(half))
