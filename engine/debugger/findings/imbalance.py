"""A class so rare that the model does best by seldom naming it."""

import numpy as np

from ...arrays import Array, Rows
from ..work import Work
from .evidence import SAMPLE, Evidence
from .finding import Finding, Kind, Remedy
from .phrases import examples, first_rows, percent

RARE = 1 / 8  # of the commonest class's rows
FEWEST_ROWS = 8  # Fewer training rows than this make a stray label, and not a class.
POOR = 0.5  # recall
LUCK = 0.65  # times the root of the rows: how far below POOR luck takes one class in ten
MOST_SCORED = 200


def check(evidence: Evidence) -> Work[Finding | None]:
    dataset, task = evidence.dataset, evidence.task
    if not (evidence.fit and task.class_names):
        return None
    counts = np.bincount(dataset.labels[dataset.splits["train"]], minlength=len(task.class_names))
    rare = np.flatnonzero((counts >= FEWEST_ROWS) & (counts <= RARE * counts.max()))
    # Where the model is often wrong on every class, its accuracy hides nothing.
    judged = evidence.validation if len(evidence.validation.rows) else evidence.training
    if not len(rare) or (task.predict(judged.scores) == judged.labels).mean() < 1.2 * POOR:
        return None
    for label in rare[np.argsort(-counts[rare], kind="stable")][:10].tolist():
        # A model may know its training rows by heart, so the validation rows are asked first.
        split, (rows, found) = "validation", (yield from _recalled(evidence, "validation", label))
        if found.sum() >= POOR * len(rows) - LUCK * len(rows) ** 0.5 or len(rows) < 4:
            split, (rows, found) = "train", (yield from _recalled(evidence, "train", label))
        if split == "train" and found.mean() >= POOR:
            share = counts[label] / counts.sum()
            if unnamed := (yield from _never_named(evidence, label, share)):
                return Finding("imbalance", unnamed)
            continue
        missed, name = first_rows(rows[~found]), task.name(label)
        few = f"only {found.sum()} of" if found.any() else "none of the"
        message = (
            f"Class {name} is rare, at {percent(counts[label] / counts.sum())} of the training "
            f"rows, and the model finds {few} {len(rows)} "
            f"{'training' if split == 'train' else split} rows of it. It misses "
            f"{examples(missed)}. Accuracy hides this, since so few rows are {name}."
        )
        return Finding("imbalance", message, rows=missed)
    return None


def _recalled(evidence: Evidence, split: str, label: int) -> Work[tuple[Rows, Array]]:
    """A class's rows, and whether the model finds each. A sample would hold too few of them."""
    rows = evidence.dataset.splits[split]
    scored = yield from evidence.scored(rows[evidence.dataset.labels[rows] == label][:MOST_SCORED])
    found = evidence.task.predict(scored.scores) == label if len(scored.rows) else scored.rows
    return scored.rows, found


def _never_named(evidence: Evidence, label: int, share: float) -> Work[str]:
    """This needs no labels, so the test rows can help where the validation rows are too few."""
    splits = evidence.dataset.splits
    if share * len(splits["validation"]) >= FEWEST_ROWS:
        return ""
    rows = np.concatenate([splits["validation"], splits["test"]])[:SAMPLE]
    if share * len(rows) < 5:
        return ""
    if (evidence.task.predict((yield from evidence.scored(rows)).scores) == label).any():
        return ""
    name = evidence.task.name(label)
    return (
        f"Class {name} is rare, at {percent(share)} of the training rows, and the model names it "
        f"for none of {len(rows):,} held-out rows. Accuracy hides this, since so few are {name}."
    )


def remedies(evidence: Evidence, finding: Finding) -> list[Remedy]:
    learner, found = evidence.learner, []
    if len(evidence.task.class_names) == 2 and learner.gives_probabilities:
        # At a threshold equal to its share, a class is named when it is likelier than usual.
        share = float(evidence.dataset.labels[evidence.dataset.splits["train"]].mean())
        rounded = float(f"{min(share, 1 - share):.2g}")
        found.append(Remedy({"model.threshold": rounded if share < 0.5 else 1 - rounded}))
    if "train.class_weights" in learner.keys and evidence.train.class_weights != "balanced":
        found.insert(0, Remedy({"train.class_weights": "balanced"}))
    return found


KIND = Kind("imbalance", check, remedies, metric="balanced_accuracy", pane="confusion")
