"""A linear model, and settings under which it trains well at any size."""

from typing import Any

from .guess_features import Plan


def guess_training(plan: Plan, rows: int, classes: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """The `[model]` and `[train]` tables. A regression has no `classes`."""
    if plan.text:
        return {}, {"optimizer": "adagrad", "rate": 0.3, "batch": 32, "epochs": 5}
    return {}, {"optimizer": "adam", "rate": 0.02, "batch": 32, "epochs": 50, "l2": 1 / rows}
