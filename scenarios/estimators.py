"""Estimators for scikit-learn's Pipeline and GridSearchCV. Nothing else imports this file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
except ModuleNotFoundError as error:
    error.add_note("The estimators need scikit-learn: pip install 'stepgrad[sklearn]'")
    raise
from sklearn.utils import assert_all_finite, check_array, check_random_state, column_or_1d
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    _check_sample_weight,
    check_consistent_length,
    check_is_fitted,
    validate_data,
)

from ..engine.arrays import Array
from ..engine.autograd.losses import LOSSES
from ..engine.data.columns import Column, cell_text
from ..engine.data.label_spelling import read_labels
from ..engine.errors import UserError
from .data.from_python import as_table
from .fitting import train_on_every_row
from .predicting import Predictor, model_in
from .runs import runfile
from .runs.capturing import capture
from .trainer import Trainer

__all__ = ["StepgradClassifier", "StepgradRegressor"]

# The scenario key that each parameter sets.
KEYS = {
    **{name: f"model.{name}" for name in ("hidden", "activation", "dropout")},
    **{name: f"train.{name}" for name in ("loss", "optimizer", "rate", "epochs", "batch")},
    **{name: f"train.{name}" for name in ("l1", "l2")},
    "validation": "data.validation",
    "candidate": "candidate",
}


class InvalidInput(UserError, ValueError):
    """scikit-learn's tools expect bad input to raise a ValueError."""


class _Estimator(BaseEstimator):
    def __init__(
        self,
        hidden: Sequence[int] | int | None = None,
        *,
        activation: str | None = None,
        dropout: float | None = None,
        loss: str | None = None,
        optimizer: str | None = None,
        rate: float | None = None,
        epochs: int | None = None,
        batch: int | str | None = None,
        l1: float | None = None,
        l2: float | None = None,
        validation: float | None = None,
        candidate: str | None = None,
        settings: Mapping[str, Any] | None = None,
        random_state: Any = 0,
    ) -> None:
        self.hidden, self.activation, self.dropout = hidden, activation, dropout
        self.loss, self.optimizer, self.rate = loss, optimizer, rate
        self.epochs, self.batch, self.l1, self.l2 = epochs, batch, l1, l2
        self.validation, self.candidate = validation, candidate
        self.settings, self.random_state = settings, random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.sparse = inputs.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    @property
    def trainer_(self) -> Trainer:
        """The run that made the model: rewind it, save it, or pass it to `open_ui`."""
        check_is_fitted(self)
        if self._trainer is None:
            raise AttributeError(
                "A pickled estimator holds the model, but not the training rows, so it has no "
                "trainer_. To keep the whole run, call trainer_.save(path) before pickling."
            )
        return self._trainer

    def __getstate__(self) -> dict[str, Any]:
        """A pickle is made to be handed on, so it holds a run file with no rows in it."""
        state = dict(vars(self))
        if self.__sklearn_is_fitted__():
            state |= {"_trainer": None, "_model": None}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self.__sklearn_is_fitted__():
            self._model = model_in(runfile.decode(self._run_file, "The pickle"), Path())

    def _checked(self, x: Any, reset: bool) -> Any:
        """A frame or a list of texts stays as it is. Anything else becomes a matrix."""
        if _are_texts(x):
            return list(x)
        if hasattr(x, "columns") and all(isinstance(name, str) for name in x.columns):
            return validate_data(self, x, reset=reset, skip_check_array=True)
        holds_text = not hasattr(x, "tocsr") and _holds_text(np.asarray(x))
        dtype = object if holds_text else float
        return validate_data(
            self, x, reset=reset, accept_sparse="csr", dtype=dtype, ensure_all_finite="allow-nan"
        )

    def _as_in_fit(self, x: Any) -> dict[str, Column]:
        """As in scikit-learn, columns are known by position. They get the names of `fit`."""
        if hasattr(x, "tocsr") != self._is_sparse:
            from scipy.sparse import csr_array

            x = csr_array(np.asarray(x, float)) if self._is_sparse else x.toarray()
        table = as_table(x)
        if len(table.columns) != len(self._columns):
            raise InvalidInput(f"X must have {len(self._columns)} columns, as it had in `fit`.")
        return dict(zip(self._columns, table.columns.values(), strict=True))

    def _fit(self, x: Any, targets: Column, weights: Array | None, task: str) -> Self:
        vars(self).pop("_model", None)
        try:
            table = as_table(x)
            self._columns, self._is_sparse = list(table.columns), hasattr(x, "tocsr")
            trainer = train_on_every_row(table, targets, weights, task, self._settings())
        except UserError as error:
            raise InvalidInput(error.message, error.key, error.place) from None
        if diverged := trainer.debugger.timeline.divergence:
            raise InvalidInput(diverged.message)
        self._trainer: Trainer | None = trainer
        self._run_file = runfile.encode(capture(trainer.debugger, Path(), with_rows=False))
        self._model: Predictor = model_in(runfile.decode(self._run_file, "The model"), Path())
        return self

    def _settings(self) -> dict[str, Any]:
        given = {key: getattr(self, name) for name, key in KEYS.items()}
        if self.hidden is not None:
            given["model.hidden"] = np.atleast_1d(self.hidden).tolist()
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        given |= {"train.seed": seed, "data.seed": seed}
        return {k: v for k, v in given.items() if v is not None} | dict(self.settings or {})

    def _scores(self, x: Any) -> Array:
        check_is_fitted(self)
        try:
            table = self._model.new_rows(self._as_in_fit(self._checked(x, reset=False)))
            return self._model.scores(table)
        except UserError as error:
            raise InvalidInput(error.message, error.key, error.place) from None

    def _checked_rows(self, x: Any, y: Any, sample_weight: Any) -> tuple[Any, Array, Array | None]:
        for name in ("feature_names_in_", "n_features_in_"):  # Texts have neither.
            vars(self).pop(name, None)
        if y is None:
            name = type(self).__name__
            raise InvalidInput(f"{name} requires y to be passed, but the target y is None.")
        x = self._checked(x, reset=True)
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        check_consistent_length(x, y)
        if sample_weight is None:
            return x, y, None
        return x, y, _check_sample_weight(sample_weight, y, dtype=float, ensure_non_negative=True)


class StepgradRegressor(RegressorMixin, _Estimator):
    """Predicts a number. Parameters are scenario keys, and those left as None are guessed."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        x, y, weights = self._checked_rows(X, y, sample_weight)
        targets = check_array(y, ensure_2d=False, dtype="float64", input_name="y")
        return self._fit(x, targets, weights, "regress")

    def predict(self, X: Any) -> Array:
        scores = self._scores(X)
        return np.array(self._model.learner.dataset.task.predict(scores), float)


class StepgradClassifier(ClassifierMixin, _Estimator):
    """Predicts a class. Parameters are scenario keys, and those left as None are guessed."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        x, y, weights = self._checked_rows(X, y, sample_weight)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InvalidInput("y holds only one class. It takes two to classify.")
        labels = _distinct_labels(self.classes_.tolist())
        self._codes = {cell_text(label): code for code, label in enumerate(labels)}
        return self._fit(x, list(map(labels.__getitem__, codes.tolist())), weights, "classify")

    def predict(self, X: Any) -> Array:
        scores = self._scores(X)
        return self.classes_[self._own_order()][self._model.learner.dataset.task.predict(scores)]

    def _own_order(self) -> list[int]:
        """The model puts the positive class last, and lacks any whose rows all weigh nothing."""
        return [self._codes[name] for name in self._model.classes or ()]

    def _gives_probabilities(self) -> bool:
        loss = LOSSES.get((self.settings or {}).get("train.loss", self.loss))
        return loss is None or loss.gives_probabilities

    @available_if(_gives_probabilities)
    def predict_proba(self, X: Any) -> Array:
        """(rows, classes), in the order of `classes_`."""
        scores = self._scores(X)
        probabilities = np.zeros((len(scores), len(self.classes_)))
        probabilities[:, self._own_order()] = self._model.learner.probabilities(scores)
        return probabilities


def _are_texts(x: Any) -> bool:
    """Whether it is one text for each row, as a list, a 1-D array or a series."""
    is_flat = isinstance(x, list | tuple) or getattr(x, "ndim", None) == 1
    return is_flat and len(x) > 0 and all(isinstance(cell, str) for cell in x)


def _holds_text(matrix: Array) -> bool:
    return matrix.dtype.kind in "OU" and any(isinstance(cell, str) for cell in matrix.flat)


def _distinct_labels(classes: list[Any]) -> list[Any]:
    """The classes themselves, unless one would be read as missing, as "NA" is, or as another."""
    names = list(map(cell_text, classes))
    if read_labels(names, "exact", []) == names and len(set(names)) == len(names):
        return classes
    return [f"{number}: {' '.join(repr(label).split())}" for number, label in enumerate(classes)]
