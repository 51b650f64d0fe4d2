"""The figures of a report: each split's metrics, the baseline, the headline, and each class's."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...engine.arrays import Array, Rows
from ...engine.data import sampling_error
from ...engine.data.dataset import SPLITS, Dataset
from ...engine.data.metrics import Metrics, class_counts, of_class
from ...engine.data.sampling_error import Estimate
from ...engine.data.tasks import Classify
from ...engine.debugger.timeline.history import Record, with_worst_batches
from ...engine.debugger.timeline.timeline import Timeline
from ...engine.debugger.work import finish
from ...engine.models.language.model import LanguageModel
from ...engine.models.learner import Learner
from ...engine.models.state import State

Figures = dict[str, Any]  # They hold only what JSON can, so a value that is not finite is None.
Grouping = Callable[[Rows], Array | None]  # It numbers the groups in which some rows come.


def evaluation(learner: Learner, state: State, grouping: Grouping) -> Figures:
    """All but the splits' own figures are of the test rows, or else the last split with rows."""
    dataset, task = learner.dataset, learner.dataset.task
    found: Figures = dict.fromkeys([*SPLITS, "baseline", "headline", "per_class"])
    if learner.language:
        return found | _of_texts(learner.language, dataset, state, grouping)
    scores = {}
    for split in SPLITS:
        if len(rows := dataset.splits[split]):
            scores[split] = learner.scores(state, dataset.inputs, rows)
            found[split] = _of_rows(len(rows), learner.measure_scores(scores[split], rows))
    found["threshold"] = learner.model.threshold
    if not task.metric_names:
        return found
    split, metric = list(scores)[-1], learner.headline
    predicted, labels = task.predict(scores[split]), dataset.labels[dataset.splits[split]]
    found["baseline"] = _of_rows(len(labels), _baseline(dataset, labels))
    if task.class_names:
        counts = class_counts(predicted, labels, len(task.class_names))
        found["per_class"] = list(map(class_figures, task.class_names, *counts))
    named = {"metric": metric, "split": split, "value": found[split][metric]}
    # The model was fitted to the training rows, so they are no sample of how it does elsewhere.
    if split == "train":
        return found | {"headline": named | _error_of(None)}
    groups = grouping(dataset.splits[split])
    return found | {"headline": named | _error_of(*_estimate(learner, predicted, labels, groups))}


def records_at_threshold(timeline: Timeline) -> dict[int, Record]:
    """The metrics up to the cursor. Those recorded ignore the threshold, so this is a replay."""
    history, step = timeline.history, timeline.step
    records = finish(timeline.records_of("accuracy"))
    records = {at: records[at] for at in sorted(records) if at < step}
    records[step] = history.measure_in_detail(timeline.state)
    return with_worst_batches(records, history.worst_batches_with(timeline.state))


def _of_texts(
    language: LanguageModel, dataset: Dataset, state: State, grouping: Grouping
) -> Figures:
    splits = {split: rows for split in SPLITS if len(rows := dataset.splits[split])}
    totals = {s: language.totals(state.weights, dataset.inputs, rows) for s, rows in splits.items()}
    found: Figures = {s: _of_rows(len(splits[s]), each.metrics()) for s, each in totals.items()}
    split = list(splits)[-1]
    estimate, losses, tokens = None, totals[split].losses, totals[split].tokens
    if split != "train":
        estimate = sampling_error.of_ratio(losses, tokens, grouping(splits[split]))
    named = {"metric": "loss", "split": split, "value": found[split]["loss"]}
    return found | {
        "baseline": _of_rows(len(splits[split]), language.baseline(splits[split])),
        "headline": named | _error_of(estimate),
        "threshold": None,
    }


def class_figures(name: str, hits: int, rows: int, predicted: int) -> Figures:
    counts = {"class": name, "rows": rows, "predicted": predicted, "hits": hits}
    return counts | finite(of_class(hits, rows, predicted))


def over_folds(reports: list[Figures]) -> Figures:
    """The headline and the classes' figures for the test rows of all the folds together."""
    first = reports[0]
    if not first["headline"]:
        return {}
    if not first["per_class"]:
        parts = [[each["headline"][key] for key in Estimate._fields] for each in reports]
        known = all(None not in part for part in parts)
        estimate = sampling_error.of_mean([Estimate(*part) for part in parts]) if known else None
        values = [part[0] for part in parts]
        mean = None if None in values else sum(values) / len(values)
        return {"headline": first["headline"] | {"value": mean} | _error_of(estimate)}
    totals: dict[str, Any] = {}
    for each in (each for report in reports for each in report["per_class"]):
        counts = np.array([each["hits"], each["rows"], each["predicted"]])
        totals[each["class"]] = totals.get(each["class"], 0) + counts
    hits, rows, _ = np.transpose(list(totals.values())).tolist()
    worth = (each["test"]["rows"] / each["headline"]["design_effect"] for each in reports)
    effect = sum(rows) / sum(worth)
    estimate = sampling_error.of_classes(first["headline"]["metric"], hits, rows, effect)
    return {
        "headline": first["headline"] | {"value": estimate.value} | _error_of(estimate, effect),
        "per_class": [class_figures(name, *counts.tolist()) for name, counts in totals.items()],
    }


def _estimate(
    learner: Learner, predicted: Array, labels: Array, groups: Array | None
) -> tuple[Estimate | None, float | None]:
    """With it comes the design effect, if it is a share of rows that are right."""
    task = learner.dataset.task
    if (right := task.right(predicted, labels)) is None:
        return sampling_error.of_r2(predicted, labels, groups), None
    strata = labels if learner.headline == "balanced_accuracy" else np.zeros(len(labels), np.intp)
    effect = sampling_error.design_effect(right, strata, groups)
    if task.class_names:
        hits, rows, _ = class_counts(predicted, labels, len(task.class_names))
        return sampling_error.of_classes(learner.headline, hits, rows, effect), effect
    return sampling_error.of_links(int(right.sum()), len(labels), int(labels.sum()), effect), effect


def _error_of(estimate: Estimate | None, effect: float | None = None) -> Figures:
    found = {key: estimate and getattr(estimate, key) for key in ("standard_error", "low", "high")}
    return found | {"design_effect": effect}


def _baseline(dataset: Dataset, labels: Array) -> Metrics:
    """What always giving the training rows' commonest answer, or their mean, would score."""
    task = dataset.task
    if isinstance(task, Classify):  # Its answer is the commonest class at any threshold.
        task = Classify(task.classes)
    scores = task.constant_scores(dataset.labels[dataset.splits["train"]])
    return task.measure(np.broadcast_to(scores, (len(labels), len(scores))), labels)


def _of_rows(rows: int, metrics: Metrics) -> Figures:
    return {"rows": rows, "loss": None} | finite(metrics)


def finite(metrics: Metrics) -> Figures:
    return {name: value if math.isfinite(value) else None for name, value in metrics.items()}
