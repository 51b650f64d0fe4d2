"""Follows the user's columns through scikit-learn's transformers, to write them as templates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.data.columns import cell_text
from ...engine.errors import UserError
from .imported import fitted, kind_of, refusal

_CURE = (
    "A Pipeline may hold StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler, SimpleImputer, "
    "OneHotEncoder and ColumnTransformer. For any other, transform the rows yourself: "
    "load(pipeline[:-1].transform(x), y, start=pipeline[-1])"
)


@dataclass(frozen=True)
class Feature:
    """(x − mean) / std, where x is a column's number, or is 1 if the column holds `value`."""

    column: str
    value: str | None = None
    fill: Any = None  # what a missing cell is read as
    mean: float = 0.0
    std: float = 1.0

    @property
    def is_unscaled(self) -> bool:
        return (self.mean, self.std) == (0, 1)


def through(steps: Sequence[Any], features: list[Feature]) -> list[Feature]:
    """What these transformers, one after another, make of the features."""
    for step in steps:
        if getattr(step, "n_features_in_", len(features)) != len(features):
            raise wrong_width(type(step).__name__, step.n_features_in_, features)
        features = _after(step, features)
    return features


def wrong_width(name: str, width: int, features: list[Feature]) -> UserError:
    return UserError(
        f"the {name} takes {width:,} inputs, but the data has {len(features):,} besides the "
        "target. Give the columns that it was fitted on, in their order, or list the others in "
        "data.ignore.",
        key="start",
    )


def _after(step: Any, features: list[Feature]) -> list[Feature]:
    if step is None or step == "passthrough":
        return features
    kind = kind_of(step, "sklearn")
    if kind.endswith(("Scaler", "Imputer", "Encoder", "ColumnTransformer")):
        fitted(step, "n_features_in_")
    match kind:
        case "Pipeline":
            return through([inner for _, inner in step.steps], features)
        case "ColumnTransformer" if not step.transformer_weights:
            return _side_by_side(step, features)
        case "FunctionTransformer" if step.func is None:  # A fitted "passthrough" is one of these.
            return features
        case "StandardScaler":
            return _scaled(features, step.mean_ if step.with_mean else None, step.scale_)
        case "RobustScaler":
            return _scaled(features, step.center_, step.scale_)
        case "MaxAbsScaler" if not getattr(step, "clip", False):
            return _scaled(features, None, step.scale_)
        case "MinMaxScaler" if not step.clip:  # It computes x × scale_ + min_.
            return _scaled(features, -step.min_ / step.scale_, 1 / step.scale_)
        case "SimpleImputer" if not (step.add_indicator or _is_known(step.missing_values)):
            return _filled(step, features)
        case "OneHotEncoder" if all(f.value is None and f.is_unscaled for f in features):
            return _one_hot(step, features)
    # Only its settings can be why a known kind is refused, and its repr shows them.
    raise refusal(" ".join(repr(step).split())[:100], _CURE)


def _is_known(value: Any) -> bool:
    return type(value).__name__ != "NAType" and cell_text(value) != ""


def _side_by_side(step: Any, features: list[Feature]) -> list[Feature]:
    made = []
    for name, inner, _ in step.transformers_:
        # Columns may be chosen by name, position, mask or function. Only this has them resolved.
        chosen = [features[index] for index in step._transformer_to_input_indices[name]]
        if chosen and inner != "drop":
            made += _after(inner, chosen)
    return made


def _scaled(features: list[Feature], means: Array | None, stds: Array | None) -> list[Feature]:
    means = np.zeros(len(features)) if means is None else means
    stds = np.ones(len(features)) if stds is None else stds
    # ((x − m) / s − mean) / std = (x − (m + s × mean)) / (s × std)
    return [
        replace(f, mean=f.mean + f.std * mean, std=f.std * std)
        for f, mean, std in zip(features, means.tolist(), stds.tolist(), strict=True)
    ]


def _filled(step: Any, features: list[Feature]) -> list[Feature]:
    made = []
    for feature, fill in zip(features, step.statistics_.tolist(), strict=True):
        if not _is_known(fill) and fill != "":
            continue  # The imputer drops a column that was empty in all of its rows.
        if feature.fill is None and feature.value is None:
            # After a scaler, the imputer's value is a scaled one.
            unscaled = fill if feature.is_unscaled else feature.mean + feature.std * float(fill)
            feature = replace(feature, fill=unscaled)
        made.append(feature)
    return made


def _one_hot(step: Any, features: list[Feature]) -> list[Feature]:
    if any(rare is not None for rare in getattr(step, "infrequent_categories_", ())):
        raise refusal("a OneHotEncoder that groups infrequent categories", _CURE)
    dropped = [None] * len(features) if step.drop_idx_ is None else step.drop_idx_
    return [
        replace(feature, value=cell_text(value) if _is_known(value) else "")
        for feature, values, left_out in zip(features, step.categories_, dropped, strict=True)
        for index, value in enumerate(values.tolist())
        if index != left_out
    ]


def as_templates(features: list[Feature]) -> list[dict[str, Any]]:
    """Templates that make these features, in order. Those of categories come out unscaled."""
    templates = []
    for (column, _), group in groupby(features, _template_key):
        if column is None:
            templates += _numbers(list(group))
        else:
            first, *rest = group
            values = [feature.value for feature in (first, *rest)]
            fill = {} if first.fill is None else {"fill": cell_text(first.fill)}
            templates.append({"kind": "listed", "column": column, "values": values} | fill)
    return templates


def _template_key(feature: Feature) -> tuple[str | None, bool]:
    """Neighbouring features share a template if they agree in this."""
    return None if feature.value is None else feature.column, feature.fill is None


def _numbers(features: list[Feature]) -> list[dict[str, Any]]:
    columns = [feature.column for feature in features]
    if len(set(columns)) < len(columns):  # One template cannot read a column twice.
        return [template for feature in features for template in _numbers([feature])]
    template: dict[str, Any] = {"kind": "scaled", "columns": columns}
    if not all(feature.is_unscaled for feature in features):
        template |= {"mean": [f.mean for f in features], "std": [f.std for f in features]}
    if features[0].fill is not None:
        template["fill"] = [float(feature.fill) for feature in features]
    return [template]
