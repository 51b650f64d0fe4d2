"""Which of the user's columns each feature comes from."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..arrays import Rows
from .pipeline import Pipeline
from .tabular.category import Category
from .tabular.numeric import EachColumn
from .tabular.piecewise import Piecewise
from .tabular.pixels import Pixels
from .tabular.products import Product
from .template import Fitted, Template

Columns = tuple[str, ...]


class Origin(NamedTuple):
    """All the features that come from one column, or from one set of columns, as x1*x2 does."""

    name: str
    columns: Columns  # There are none for a custom template that does not say what it reads.
    features: Rows


def origins(pipeline: Pipeline) -> list[Origin]:
    """Each feature is in exactly one of these. They are in the order of the data's columns."""
    position = {name: index for index, name in enumerate(pipeline.reads)}
    features: dict[tuple[str, Columns], list[Rows]] = defaultdict(list)
    for template, fitted, part in pipeline.parts():
        for read, own in _within(template, fitted).items():
            columns = tuple(sorted(set(read), key=position.__getitem__))
            features[" & ".join(columns) or template.label, columns].append(own + part.start)
    found = [Origin(*key, np.concatenate(indices)) for key, indices in features.items()]
    return sorted(found, key=lambda one: [position[name] for name in one.columns] or [np.inf])


def _within(template: Template, fitted: Fitted) -> dict[Columns, Rows]:
    """One template's features, by the columns that they come from."""
    each = _of_each_feature(template, fitted)
    if each is None:
        return {tuple(template.reads()): np.arange(len(fitted.names))} if fitted.names else {}
    features: dict[Columns, list[int]] = defaultdict(list)
    for index, columns in enumerate(each):
        features[columns].append(index)
    return {columns: np.array(indices) for columns, indices in features.items()}


def _of_each_feature(template: Template, fitted: Fitted) -> list[Columns] | None:
    """None for a template whose every feature comes from all that it reads."""
    match template:
        case Pixels():
            return [(name,) for name in fitted.state["columns"]]
        case Category():
            return _of_categories(template.columns, fitted.state["keys"])
        case Piecewise():
            ranges = zip(template.columns, fitted.state["edges"], strict=True)
            return [(name,) for name, edges in ranges for _ in edges[1:]]
        case EachColumn():
            measured = [(name,) for name in template.columns]
        case Product():
            sums = template.formulas().values()
            measured = [tuple(name for _, factors in one for name, _ in factors) for one in sums]
        case _:
            return None
    return measured + [measured[index] for index in fitted.state["flagged"]]


def _of_categories(columns: list[str], keys: list[str]) -> list[Columns]:
    """A key is "column=value" or "column is missing". A column's own name may hold an = too."""
    missing, known = {f"{name} is missing": name for name in columns}, set(columns)

    def column_of(key: str) -> str:
        while key and key not in known:
            key = key.rpartition("=")[0]
        return key

    return [(missing.get(key) or column_of(key.rpartition("=")[0]),) for key in keys]
