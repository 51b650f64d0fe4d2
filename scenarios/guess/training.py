"""Settings under which a linear model trains well at any size. Inputs and target are scaled."""

from typing import Any

from .features import Plan


def guess_training(plan: Plan, rows: int, originals: int, classes: int) -> dict[str, Any]:
    """The `[train]` table. `originals` leaves out copies. A regression has no `classes`."""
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


def _epochs(steps: int, rows: int, batch: int, least: int, most: int) -> int:
    return _between(least, round(steps / -(-rows // batch)), most)


def _between(least: int, value: int, most: int) -> int:
    return max(least, min(value, most))


def _rounded(value: float) -> float:
    return float(f"{value:.1g}")
