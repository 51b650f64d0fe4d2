"""Reads a fitted scikit-learn linear model or MLP, alone or at the end of a Pipeline."""

from dataclasses import replace
from typing import Any

import numpy as np

from .imported import DenseLayer, Imported, fitted, kind_of, refusal

ACTIVATIONS = {"identity": "linear", "logistic": "sigmoid", "tanh": "tanh", "relu": "relu"}
OTHER_LINEAR = ("LinearSVC", "LinearSVR", "LinearDiscriminantAnalysis")
# The first three may predict exp(score), and the last wraps another model.
NOT_LINEAR = ("PoissonRegressor", "GammaRegressor", "TweedieRegressor", "RANSACRegressor")
_CURE = "Give a linear model, such as LogisticRegression, Ridge or LinearSVC, or an MLP."


def from_sklearn(model: Any) -> Imported:
    kind = kind_of(model, "sklearn")
    if kind.endswith("SearchCV"):
        return from_sklearn(fitted(model, "best_estimator_"))
    if kind == "Pipeline":
        *steps, last = (step for _, step in model.steps if step not in (None, "passthrough"))
        inner = from_sklearn(last)
        columns = _columns(steps[0]) if steps else inner.columns
        return replace(inner, steps=[*steps, *inner.steps], columns=columns)

    is_linear = kind_of(model, "sklearn.linear_model") and kind not in NOT_LINEAR
    if kind in ("MLPClassifier", "MLPRegressor"):
        layers = _mlp_layers(model)
    elif (is_linear or kind in OTHER_LINEAR) and kind != "SGDOneClassSVM":
        coefficients = fitted(model, "coef_")
        dense = coefficients.toarray() if hasattr(coefficients, "toarray") else coefficients
        weights = np.atleast_2d(np.array(dense, float)).T
        layers = [DenseLayer(weights, np.zeros(weights.shape[1]) + model.intercept_)]
    else:
        raise refusal(type(model).__name__, _CURE)

    scores, columns = len(layers[-1].bias), _columns(model)
    binarizer = getattr(model, "_label_binarizer", None)
    is_multilabel = binarizer is not None and binarizer.y_type_.startswith("multilabel")
    if is_multilabel or (scores > 1 and not hasattr(model, "classes_")):
        raise refusal(f"a {kind} with {scores} targets", "Fit it to one target.")
    if not hasattr(model, "classes_"):
        return Imported(kind, layers, "regress", columns=columns)
    loss = _loss(model, kind, scores)
    return Imported(kind, layers, "classify", loss, model.classes_.tolist(), columns)


def _mlp_layers(model: Any) -> list[DenseLayer]:
    pairs = zip(fitted(model, "coefs_"), model.intercepts_, strict=True)
    layers = [
        DenseLayer(np.array(weights, float), np.array(bias, float)) for weights, bias in pairs
    ]
    if model.out_activation_ == "exp":
        raise refusal("an MLPRegressor with the Poisson loss", "Fit it with the squared error.")
    for layer in layers[:-1]:
        layer.activation = ACTIVATIONS[model.activation]
    return layers


def _loss(model: Any, kind: str, scores: int) -> str:
    """Our nearest loss. It decides how training goes on, and whether there are probabilities."""
    if kind.startswith(("MLP", "LogisticRegression", "LinearDiscriminant")):
        # Before version 1.8, these two settings fitted each class against the rest.
        each = (
            getattr(model, "solver", "") == "liblinear" or vars(model).get("multi_class") == "ovr"
        )
        return "logistic" if scores == 1 or each else "cross-entropy"
    if kind.startswith("Ridge"):
        return "squared"
    return {"log_loss": "logistic", "perceptron": "perceptron"}.get(model.loss, "hinge")


def _columns(step: Any) -> list[str] | None:
    return list(step.feature_names_in_) if hasattr(step, "feature_names_in_") else None
