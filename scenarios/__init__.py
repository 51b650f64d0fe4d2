"""Scenario files, data sources and run files; and the Python API, which starts at `load`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..engine.errors import UserError
    from .marking.grading import grade
    from .predicting import Predictor, load_model
    from .sweeps.out_of_fold import cross_predict
    from .sweeps.sweeps import cross_validate, sweep
    from .trainer import Trainer, load

__all__ = [
    "Predictor",
    "Trainer",
    "UserError",
    "cross_predict",
    "cross_validate",
    "grade",
    "load",
    "load_model",
    "sweep",
]
_HOMES = {
    "Predictor": ".predicting",
    "Trainer": ".trainer",
    "UserError": "..engine.errors",
    "cross_predict": ".sweeps.out_of_fold",
    "cross_validate": ".sweeps.sweeps",
    "grade": ".marking.grading",
    "load": ".trainer",
    "load_model": ".predicting",
    "sweep": ".sweeps.sweeps",
}


def __getattr__(name: str) -> Any:
    # Imported on demand, so that `stepgrad list` need not load numpy.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
