"""Templates with a feature for each item, such as a word, that the training rows hold."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from ... import limits
from ...arrays import Array
from ...data.inputs import Block
from ...data.table import Table
from ...errors import UserError
from ...spec import Count, Positive
from ..template import Fitted, Resources, Span, Template, Training, index_of
from .grams import Counts, Report
from .name_index import features_of
from .numbering import ABSENT
from .weighting import Weighting, weighted

Lengths = Annotated[list[Annotated[int, Meta(ge=1, le=12)]], Meta(min_length=1)]


def most_common(rows_with: Array, min_count: int, max_items: int | None) -> Array:
    """The items in at least `min_count` rows, cut to the commonest. Ties go to the earlier."""
    items = np.flatnonzero(rows_with >= min_count)
    if max_items is not None and len(items) > max_items:
        items = np.sort(items[np.argsort(-rows_with[items], kind="stable")[:max_items]])
    return items


def smoothed_idf(rows: int, rows_with: Array) -> Array:
    """The inverse document frequency, as scikit-learn defines it."""
    return np.log((1 + rows) / (1 + rows_with)) + 1


def gram_spans(
    column: str,
    located: Sequence[tuple[int, int, str]],
    lengths: Sequence[int],
    prefix: str,
    names: list[str],
    joiner: str = " ",
    items: str = "words",
) -> list[Span]:
    """A span for each known n-gram, and for each unseen one of the shortest length."""
    spans, tokens = [], [token for _, _, token in located]
    for n in sorted(set(lengths)):
        for index in range(len(tokens) - n + 1):
            feature = index_of(names, prefix + joiner.join(tokens[index : index + n]))
            if feature is not None or n == min(lengths):
                start, end = located[index][0], located[index + n - 1][1]
                spans.append(Span(column, start, end, feature, items))
    return spans


class BagOfItems(Template, frozen=True, kw_only=True):
    """A subclass counts the items; this chooses among them and gives them their values."""

    value: Literal["count", "binary", "tfidf"] = "count"
    min_count: Count = 1  # This many training rows must hold an item.
    max_features: Count | None = None  # Only this many of the commonest items are kept.
    sublinear: bool = False  # Whether to use 1 + log(count) instead of the count.
    bayes: bool = False  # Whether to multiply by the naive Bayes log-count ratio.
    normalize: bool = False  # Whether to scale each row to length 1.
    weight: Positive = 1.0  # This multiplies every value, to balance one template against another.

    @property
    def prefix(self) -> str:
        """What every feature's name starts with."""
        raise NotImplementedError

    def count(self, table: Table, resources: Resources) -> Counts:
        raise NotImplementedError

    def reporter(self, verb: str, resources: Resources) -> Report:
        return partial(resources.progress, f"{verb} {self.label}")

    def fit(self, table: Table, training: Training, resources: Resources) -> tuple[Fitted, Block]:
        return self.learn(self.count(table, resources), training)

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> Block:
        return self.apply(self.count(table, resources), fitted)

    def learn(self, counts: Counts, training: Training) -> tuple[Fitted, Block]:
        rows_with = counts.rows_with(training.rows)
        items = most_common(rows_with, self.min_count, self.max_features)
        cure = f"Raise min_count or set max_features for {self.label}."
        limits.require(len(items), limits.FEATURES, "features", cure)
        names = counts.name(items, self.prefix)
        # Features are sorted by name, so that `index_of` can find them.
        order = np.array(sorted(range(len(names)), key=names.__getitem__), np.int64)
        names, items = np.array(names, object)[order].tolist(), items[order]

        scale = np.ones(len(items))
        if self.value == "tfidf":
            scale = smoothed_idf(len(training.rows), rows_with[items])
        if self.bayes:
            scale *= self.log_count_ratio(counts, items, rows_with[items], training)
        state = {"scale": scale.tolist()} if self.value == "tfidf" or self.bayes else {}
        features = np.full(counts.width, ABSENT, np.int32)
        features[items] = np.arange(len(items))
        values = self.values(counts, features, scale if state else None, len(names))
        return Fitted(names, state), values

    def apply(self, counts: Counts, fitted: Fitted) -> Block:
        features, scale = features_of(counts.grams, fitted, self.prefix), None
        if learned := fitted.state.get("scale"):
            scale = fitted.derived("scale", lambda: np.array(learned, float))
        return self.values(counts, features, scale, len(fitted.names))

    def log_count_ratio(
        self, counts: Counts, items: Array, rows_with: Array, training: Training
    ) -> Array:
        """The log of how much likelier each item is inside a class than outside it.

        With two classes, that class is the positive one. With more, the largest ratio is taken.
        """
        if training.labels is None:
            raise UserError(f"{self.label}: bayes = true needs a task with classes. Remove it.")
        classes = np.unique(training.labels)
        best = np.full(len(items), -np.inf)
        for label in classes[1:] if len(classes) == 2 else classes:
            # Both counts get 1 added (Laplace smoothing), so that neither can be zero.
            inside = counts.rows_with(training.rows[training.labels == label])[items] + 1
            outside = rows_with - inside + 2
            best = np.maximum(best, np.log((inside / inside.sum()) / (outside / outside.sum())))
        return best

    def values(self, counts: Counts, features: Array, scale: Array | None, width: int) -> Block:
        """The rows' values. `features` has each item's column, and `scale` each column's factor.

        This writes over `counts`, so that the counts and the result are never both in memory.
        """
        most = 1 if self.value == "binary" else int(counts.matrix.data.max(initial=0))
        weighting = Weighting(most, self.sublinear, scale, self.normalize, self.weight)
        return weighted(counts.matrix, features, width, weighting)
