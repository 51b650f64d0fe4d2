"""Commands that show how good the model is. In the UI a pane answers; elsewhere, a table does."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...data.curves import BINS, Sorted, at_threshold
from ...data.dataset import SPLITS
from ...data.metric_names import show_metric, spoken
from ...errors import UserError, suggest
from ...figures import brief, to_scale
from ...models.threshold import two_classes, why_no_threshold
from ...text_table import aligned, short_name
from ...views.examples import calibration, confused, confusion, fit, roc
from ...views.examples.filter_terms import split_named
from ...views.examples.judged import judged
from ...views.layout import panes, reveal, visible
from ..debugger import Debugger
from ..work import Work
from .command import Reply, command
from .threshold import STOPS

LISTED = 20  # the most pairs, or examples, that are printed
AT_A_THRESHOLD = ("precision", "recall", "false_positive_rate", "f1", "accuracy")


def _splits(debugger: Debugger) -> list[str]:
    return [name for name in SPLITS if len(debugger.dataset.splits[name])]


def _answer(
    debugger: Debugger, pane: str, split: str, needs: str, text: Callable[[Debugger], Work[str]]
) -> Reply:
    """These panes follow the examples' filter, so that is how another split is chosen."""
    if pane not in panes(debugger):
        raise UserError(f"There is no {pane} pane for this model: it needs {needs}.")
    if split and split not in _splits(debugger):
        raise UserError(f"There are no {split[:40]!r} rows. Give {' or '.join(_splits(debugger))}.")
    if split and split != split_named(debugger.dataset, debugger.display.filter):
        debugger.show(filter=split)
    reveal(debugger, pane)
    return Reply(output=lambda: text(debugger))


def _figure(debugger: Debugger, name: str, value: float) -> str:
    return debugger.rounded(value, partial(show_metric, name))


@command("curve METRIC", lambda debugger: debugger.learner.metric_names, passive=True)
def curve(debugger: Debugger, argument: str) -> Reply:
    """Plot any metric along the run, in place of the loss."""
    if argument not in (names := debugger.learner.metric_names):
        raise UserError(f"This model has no metric {argument!r}. {suggest(argument, names)}")
    debugger.show(accuracy=argument != "loss")
    if argument != "loss":
        debugger.show(curve=argument)
    if "curves" not in visible(debugger):
        reveal(debugger, "loss")

    def output() -> Work[str]:
        records = yield from debugger.timeline.records_of(argument)
        splits = list(debugger.timeline.history.rows)
        table = [["step", *(f"{split}.{argument}" for split in splits)]]
        for step in sorted(records):
            values = (records[step][split][argument] for split in splits)
            table.append([str(step), *(_figure(debugger, argument, value) for value in values)])
        return aligned(table, names=0)

    return Reply(output=output)


@command("confusion [SPLIT]", _splits, passive=True)
def show_confusion(debugger: Debugger, argument: str) -> Reply:
    """Show which classes are taken for which. Of many classes, the commonest mistakes."""
    if "confused" in panes(debugger):
        return _answer(debugger, "confused", argument, "classes", _pairs_text)
    return _answer(debugger, "confusion", argument, "classes", _matrix_text)


def _matrix_text(debugger: Debugger) -> Work[str]:
    found = yield from confusion.content(debugger)
    names = [short_name(name) for name in found.classes]
    rows = [[name, *map(str, row)] for name, row in zip(names, found.counts, strict=True)]
    heading = f"{found.split}: a row for each true class, and a column for each predicted one"
    return f"{heading}\n{aligned([['', *names], *rows])}"


def _pairs_text(debugger: Debugger) -> Work[str]:
    found = yield from confused.content(debugger)
    table = [["true", "predicted", "rows", "of the true"]] + [
        [short_name(true), short_name(predicted), str(rows), f"{share:.0%}"]
        for true, predicted, rows, share in found.pairs[:LISTED]
    ]
    heading = f"{found.split}: {found.mistakes:,} of {found.rows:,} rows are mistaken"
    return f"{heading}\n{aligned(table, names=2)}" if found.pairs else heading


@command("roc [SPLIT]", _splits, passive=True)
def show_roc(debugger: Debugger, argument: str) -> Reply:
    """Show the ROC and precision-recall curves. There, the arrow keys move the threshold."""
    return _answer(debugger, "roc", argument, "two classes", _roc_text)


def _roc_text(debugger: Debugger) -> Work[str]:
    found, task = (yield from roc.content(debugger)), two_classes(debugger.learner)
    if not (found.curves and task):
        return found.no_curves
    board, labels = yield from judged(debugger, found.split)
    if why_no_threshold(debugger.learner):
        name, scores = "score", task.positive_score(board.scores())
        levels = [0.0, *np.quantile(scores, np.linspace(0, 1, 21), method="nearest").tolist()]
    else:
        name, scores = "threshold", task.positive_probability(board.scores())
        levels = [*STOPS, found.threshold or 0.0]
    ordered = Sorted.of(scores, labels)
    table = [[name, "predicted", *AT_A_THRESHOLD]]
    for level in sorted(set(levels)):
        figures = at_threshold(counts := ordered.confusion_at(level))
        if table[-1][1] == "0" and level != found.threshold:
            continue  # Once nothing is predicted to be positive, every line is the same.
        shares = (_figure(debugger, "recall", figures[key]) for key in AT_A_THRESHOLD)
        table.append([debugger.figure(level), str(counts[:, 1].sum()), *shares])
    areas = (f"{spoken(n)} {_figure(debugger, n, x)}" for n, x in found.curves.areas.items())
    heading = f"{found.split}, for {task.classes[1]!r}: {', '.join(areas)}"
    return f"{heading}\n{aligned(table, names=0)}"


@command("calibration [SPLIT]", _splits, passive=True)
def show_calibration(debugger: Debugger, argument: str) -> Reply:
    """Show how often the model's probabilities come true."""
    needs = "classes, and a loss that gives probabilities"
    return _answer(debugger, "calibration", argument, needs, _calibration_text)


def _calibration_text(debugger: Debugger) -> Work[str]:
    found = yield from calibration.content(debugger)
    if not (bins := found.bins):
        return "The scores have overflowed, so they give no probabilities."
    table = [["probability", "rows", "predicted", "observed"]]
    for index in np.flatnonzero(bins.rows).tolist():
        span = " to ".join(brief(bins.top * edge / BINS) for edge in (index, index + 1))
        shares = (_figure(debugger, "recall", x[index]) for x in (bins.predicted, bins.observed))
        table.append([span, str(bins.rows[index]), *shares])
    subject = "each row's answer" if found.positive is None else repr(found.positive)
    error = _figure(debugger, "recall", bins.error)
    return f"{found.split}, for {subject}: off by {error} on average\n{aligned(table)}"


@command("fit [SPLIT]", _splits, passive=True)
def show_fit(debugger: Debugger, argument: str) -> Reply:
    """Plot each predicted number against the actual one."""
    return _answer(debugger, "fit", argument, "a number to predict", _fit_text)


@command("residuals [SPLIT]", _splits, passive=True)
def show_residuals(debugger: Debugger, argument: str) -> Reply:
    """Plot each error, which is predicted minus actual, against the prediction."""
    return _answer(debugger, "residuals", argument, "a number to predict", _residuals_text)


def _fit_text(debugger: Debugger) -> Work[str]:
    """The rows in ten equal groups, from the lowest predictions to the highest."""
    found = yield from fit.content(debugger)
    board, labels = yield from judged(debugger, found.split)
    table = [["rows", "mean predicted", "mean actual", "mean residual", "mae"]]
    for group in np.array_split(board.predicted.argsort(kind="stable"), min(BINS, len(labels))):
        predicted, actual = board.predicted[group], labels[group]
        with np.errstate(all="ignore"):
            columns = predicted, actual, predicted - actual, np.abs(predicted - actual)
            table.append([str(len(group)), *_amounts(debugger, found, [x.mean() for x in columns])])
    return f"{_fit_heading(debugger, found)}\n{aligned(table, names=0)}"


def _residuals_text(debugger: Debugger) -> Work[str]:
    """The examples with the largest errors."""
    found = yield from fit.content(debugger)
    residuals = found.predicted - found.actual
    table = [["example", "predicted", "actual", "residual"]] + [
        [
            str(found.rows[n] + 1),
            *_amounts(debugger, found, [found.predicted[n], found.actual[n], residuals[n]]),
        ]
        for n in np.argsort(-np.abs(residuals), kind="stable")[:LISTED]
    ]
    return f"{_fit_heading(debugger, found)}\n{aligned(table, names=0)}"


def _amounts(debugger: Debugger, found: fit.FitContent, values: Sequence[Any]) -> list[str]:
    """Digits that are far finer than the typical error say nothing."""
    short = partial(to_scale, scale=found.metrics["mae"], digits=3)
    return [debugger.rounded(value, short) for value in values]


def _fit_heading(debugger: Debugger, found: fit.FitContent) -> str:
    figures = [f"{n} {_figure(debugger, n, found.metrics[n])}" for n in ("r2", "rmse", "mae")]
    (bias,) = _amounts(debugger, found, [found.metrics["bias"]])
    return f"{found.split}: {', '.join(figures)}, mean residual {bias}"
