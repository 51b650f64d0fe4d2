"""The kinds of metric, and how each is written. With no NumPy here, `--help` can stay instant."""

import math

from ..figures import brief

LOWER_IS_BETTER = ("loss", "perplexity", "rmse", "mae")
# These count right and wrong answers. They are written as percentages, and a threshold moves them.
OF_ANSWERS = ("accuracy", "balanced_accuracy", "f1", "precision", "recall")
# These judge the order of the scores. That takes a sort, so they are worked out only on demand.
OF_ORDER = ("auc", "average_precision")


def spoken(name: str) -> str:
    return name.replace("_", " ")


def show_metric(name: str, value: float | None, digits: int = 4) -> str:
    """A figure near 1 keeps its trailing zeros, so that a column of them lines up."""
    if value is None or math.isnan(value):
        return "-"
    if name in OF_ANSWERS:
        return f"{value:.1%}"
    if name not in LOWER_IS_BETTER and abs(value) < 10:
        return f"{round(value, digits) + 0.0:.{digits}f}"  # Adding 0.0 turns −0.0 into 0.0.
    if 0.001 <= abs(value) < 1000:
        whole_digits = len(str(int(abs(value)))) if abs(value) >= 1 else 0
        return f"{value:.{digits - whole_digits}f}"
    return brief(value, digits)
