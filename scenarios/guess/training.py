"""Settings under which a model trains well at any size. Inputs and target are scaled."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from ..format.candidate import Candidate
from .features import Plan

# A network gets UPDATES updates, if it has at most WEIGHTS weights and ROWS training rows.
# With more weights it gets fewer, so that it takes no longer. With more rows it gets more.
UPDATES, WEIGHTS, ROWS = 2_000, 38_000, 14_000


def guess_training(plan: Plan, rows: int, originals: int, classes: int) -> dict[str, Any]:
    """A linear model's `[train]` table. `originals` leaves out copies. A regression has
    no `classes`."""
    if plan.sparse:
        return _for_sparse(rows, originals, classes)
    return _for_dense(rows, classes, plan.width, 1000 if plan.texts else 4000)


def _for_sparse(rows: int, originals: int, classes: int) -> dict[str, Any]:
    """AdaGrad with no penalty visits only a batch's own words. Stopping early does the rest."""
    batch = _between(1, rows // 16, 64 if rows < 50_000 else 256)
    return {
        "optimizer": "adagrad",
        # Copies repeat their steps, and could overfit before the first epoch is judged.
        "rate": max(1.0, _rounded(3 * originals / rows)) if classes > 2 else 1.0,
        "epsilon": 0.1,  # so that a word seen twice takes a shorter step than a common one
        "batch": batch,
        "epochs": _epochs(400 if classes == 2 else 800, rows, batch, 4, 20),
        "monitor": "loss",  # steadier than accuracy on a few hundred rows
    }


def _for_dense(rows: int, classes: int, width: int, steps: int) -> dict[str, Any]:
    """Adam, from long steps down to short ones, converges under a light L2 penalty."""
    batch = _between(64, rows // 200, 512)
    epochs = _epochs(steps, rows, batch, 5, 200)
    # Every weight moves by about the rate, so a score moves further when there are many.
    rate = 10 / max(width, 30) if classes else 1 / max(width, 10)
    # With more features than rows, equal steps for all would fit the noise. This damps weak ones.
    damping = {"epsilon": 1.0} if width > rows else {}
    return damping | {
        "optimizer": "adam",
        "rate": _rounded(rate),
        "schedule": "exponential",
        "decay": round(0.01 ** (1 / epochs), 3),
        "batch": min(batch, rows),
        "epochs": epochs,
        "l2": _rounded((0.2 if classes else 1) / rows),
        "keep": "last",  # among so many epochs, the best on a few rows is only the luckiest
    }


def for_given_layers(linear: dict[str, Any]) -> dict[str, Any]:
    """From a linear model's settings. A network needs shorter steps, and can overfit."""
    shorter = max(round(linear["rate"] / 10, 6), min(linear["rate"], 0.01))
    return linear | {"rate": shorter, "keep": "best", "monitor": "loss"}


def for_buckets(rows: int) -> dict[str, Any]:
    """The L1 penalty leaves most buckets at 0, so the line bends only where it has to."""
    batch = min(rows, _between(64, rows // 200, 512))
    return {
        "optimizer": "adam",
        "rate": 0.03,
        "schedule": "cosine",
        "batch": batch,
        "epochs": _epochs(1500, rows, batch, 4, 60),
        "l1": _rounded(0.5 / rows),
        "keep": "last",
    }


def for_network(
    candidate: Candidate, rows: int, sizes: Sequence[int], given: Mapping[str, Any]
) -> dict[str, Any]:
    """AdamW with a rate that rises, then falls to 0. `sizes` has the inputs, then each layer.

    The L1 penalty lets it ignore useless features, as a tree would. The small network is for noisy
    data, so its penalty is heavy. `given` has the user's own keys, which the others must suit.
    """
    small = candidate.size == "small network"
    usual = 64 if rows < 2_000 else 128 if rows < 50_000 else 256
    batch = given.get("batch", usual)
    batch = rows if batch == "all" else min(batch, rows)
    per_epoch, weights = -(-rows // batch), sum(a * b for a, b in pairwise(sizes))
    updates = UPDATES * (0.6 if small else 1) * min(1, max(WEIGHTS / max(weights, 1), 0.3))
    updates *= max(1, rows / ROWS) ** 0.7 * (128 / max(usual, 128))
    most = max(60 if rows < 2_000 else 40, 300 // per_epoch)
    epochs = given.get("epochs", _between(2, round(updates / per_epoch), most))
    penalty = 1.5 if small else 0.3 if candidate.buckets else 0.1
    return {
        "optimizer": "adamw",
        "rate": 0.01,
        "schedule": "cosine",
        "warmup": min(epochs * per_epoch // 20, 200),
        "batch": batch,
        "epochs": epochs,
        "l1": _rounded(penalty / rows),
        "weight_decay": 0.3,
        "keep": "best",
    }


def _epochs(steps: int, rows: int, batch: int, least: int, most: int) -> int:
    return _between(least, round(steps / -(-rows // batch)), most)


def _between(least: int, value: int, most: int) -> int:
    return max(least, min(value, most))


def _rounded(value: float) -> float:
    return float(f"{value:.1g}")
