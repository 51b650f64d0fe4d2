"""Templates with a feature for each item, such as a word, that the training rows hold."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from msgspec import Meta

from ... import limits
from ...arrays import Array, Matrix
from ...data.ragged import csr
from ...data.table import Table
from ...errors import UserError
from ...spec import Count, Positive
from ..template import Fitted, Resources, Span, Template, Training, index_of
from .grams import Chunk, Counts, Report

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Lengths = Annotated[list[Annotated[int, Meta(ge=1, le=12)]], Meta(min_length=1)]


def most_common(rows_with: Array, min_count: int, max_items: int | None) -> Array:
    """The items in at least `least` rows, cut to the `most` commonest; ties go to the earlier."""
    items = np.flatnonzero(rows_with >= min_count)
    if max_items is not None and len(items) > max_items:
        items = np.sort(items[np.argsort(-rows_with[items], kind="stable")[:max_items]])
    return items


def gram_spans(
    column: str,
    located: Sequence[tuple[int, int, str]],
    lengths: Sequence[int],
    prefix: str,
    names: list[str],
    joiner: str = " ",
) -> list[Span]:
    """A span for each known n-gram, and for each unseen one of the shortest length."""
    spans, tokens = [], [token for _, _, token in located]
    for n in sorted(set(lengths)):
        for index in range(len(tokens) - n + 1):
            feature = index_of(names, prefix + joiner.join(tokens[index : index + n]))
            if feature is not None or n == min(lengths):
                spans.append(Span(column, located[index][0], located[index + n - 1][1], feature))
    return spans


class Vocabulary(Template, frozen=True, kw_only=True):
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

    def fit(self, table: Table, training: Training, resources: Resources) -> tuple[Fitted, Matrix]:
        return self.learn(self.count(table, resources), training)

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> Matrix:
        return self.apply(self.count(table, resources), fitted)

    def learn(self, counts: Counts, training: Training) -> tuple[Fitted, csr_array]:
        rows_with = counts.rows_with(training.rows)
        items = most_common(rows_with, self.min_count, self.max_features)
        cure = f"Raise min_count or set max_features for {self.label}."
        limits.require(len(items), limits.FEATURES, "features", cure)
        names = counts.name(items, self.prefix)
        # Features are sorted by name, so that `index_of` can find them.
        order = np.array(sorted(range(len(names)), key=names.__getitem__), np.int64)
        names, items = np.array(names, object)[order].tolist(), items[order]

        scale = np.ones(counts.width)
        if self.value == "tfidf":
            # This is the smoothed inverse document frequency, as scikit-learn defines it.
            scale[items] = np.log((1 + len(training.rows)) / (1 + rows_with[items])) + 1
        if self.bayes:
            scale[items] *= self.log_count_ratio(counts, items, rows_with[items], training)
        state = {"scale": scale[items].tolist()} if self.value == "tfidf" or self.bayes else {}
        return Fitted(names, state), self.values(counts, items, np.arange(len(items)), scale, names)

    def apply(self, counts: Counts, fitted: Fitted) -> csr_array:
        found = [
            index_of(fitted.names, name)
            for name in counts.name(np.arange(counts.width), self.prefix)
        ]
        items = np.flatnonzero([index is not None for index in found])
        features = [index for index in found if index is not None]
        scale = np.ones(counts.width)
        if learned := fitted.state.get("scale"):
            scale[items] = [learned[index] for index in features]
        return self.values(counts, items, np.array(features), scale, fitted.names)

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

    def values(
        self, counts: Counts, items: Array, features: Array, scale: Array, names: list[str]
    ) -> csr_array:
        """The feature matrix, in which item `items[i]` has become column `features[i]`.

        This empties `counts`, so that the counts and the result are never both whole in memory.
        """
        column = np.full(counts.width, -1, np.int32)
        column[items] = features
        size = sum(np.count_nonzero(column[chunk.indices] >= 0) for chunk in counts.chunks)
        data, indices, starts = np.empty(size), np.empty(size, np.int32), [np.zeros(1, np.int64)]
        end = 0
        while counts.chunks:
            chunk = counts.chunks.pop(0)
            keep = column[chunk.indices] >= 0
            kept = Chunk(chunk.indices, chunk.indptr).where(keep)
            rows, columns = kept.rows(), column[kept.ids]
            values = np.ones(len(rows)) if self.value == "binary" else chunk.data[keep] * 1.0
            if self.sublinear:
                values = 1 + np.log(values)
            # Sort by row and then by column, packed into one integer. Items of one length are
            # already in order, which makes a stable sort quick.
            order = np.argsort(rows << 32 | columns, kind="stable")
            values = (values * scale[kept.ids])[order]
            if self.normalize:
                lengths = np.sqrt(np.bincount(rows, values * values))
                values /= np.where(lengths > 0, lengths, 1)[rows]
            starts.append(kept.starts[1:] + end)
            start, end = end, end + len(rows)
            data[start:end], indices[start:end] = values * self.weight, columns[order]
        return csr(data, indices, np.concatenate(starts), len(names))
