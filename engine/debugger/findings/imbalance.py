"""A class so rare that the model does best by seldom naming it."""

import numpy as np

from ..work import Work
from .evidence import Evidence
from .finding import Finding, Kind, Remedy
from .phrases import examples, first_rows, percent

RARE = 1 / 8  # of the commonest class's rows
FEWEST_ROWS = 8  # Fewer training rows than this make a stray label, and not a class.
POOR = 0.5  # recall
MOST_SCORED = 200


def check(evidence: Evidence) -> Work[Finding | None]:
    dataset, task = evidence.dataset, evidence.task
    if not (evidence.fit and task.class_names):
        return None
    counts = np.bincount(dataset.labels[dataset.splits["train"]], minlength=len(task.class_names))
    rare = np.flatnonzero((counts >= FEWEST_ROWS) & (counts <= RARE * counts.max()))
    for label in rare[np.argsort(-counts[rare], kind="stable")][:10].tolist():
        # A sample would hold too few of a rare class's rows, so they are picked out and scored.
        seen = {}
        for split in ("train", "validation"):
            rows = dataset.splits[split]
            scored = yield from evidence.scored(rows[dataset.labels[rows] == label][:MOST_SCORED])
            seen[split] = scored.rows, task.predict(scored.scores) == label
        # A model may know its training rows by heart, so they speak only if it fails even on them.
        split = "validation" if len(seen["validation"][0]) >= 4 else "train"
        rows, found = seen[split]
        if found.mean() >= POOR and seen["train"][1].mean() >= POOR:
            continue
        if found.mean() >= POOR:
            split, (rows, found) = "train", seen["train"]
        missed, name = first_rows(rows[~found]), task.name(label)
        message = (
            f"Class {name} is rare, at {percent(counts[label] / counts.sum())} of the training "
            f"rows, and the model finds only {found.sum()} of {len(rows)} "
            f"{'training' if split == 'train' else split} rows of it. It misses "
            f"{examples(missed)}. Accuracy hides this, since so few rows are {name}."
        )
        return Finding("imbalance", message, rows=missed)
    return None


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
