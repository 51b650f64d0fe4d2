"""How alike two texts are, as one number: the cosine of their TF-IDF vectors."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from msgspec import field

from ...arrays import Array
from ...data.table import Table
from ...spec import Positive
from ..template import Fitted, Resources, Template, Training
from .grams import Counts
from .vocabulary import Lengths, most_common, smoothed_idf
from .words import Characters, Words

COMMONEST = 20_000  # n-grams whose frequency is stored; any other counts as rare


class Similarity(Template, frozen=True, kw_only=True, tag="similarity"):
    """The cosine of two texts, in which rare words count most. It is standardised."""

    first: str
    second: str
    of: Literal["words", "characters"] = "words"
    n: Lengths = field(default_factory=lambda: [1])
    weight: Positive = 1.0

    def reads(self) -> list[str]:
        return [self.first, self.second]

    @property
    def grams(self) -> str:
        """Such as `words`, or `characters 2,3`."""
        return self.of if self.n == [1] else f"{self.of} {','.join(map(str, self.n))}"

    @property
    def label(self) -> str:
        return f"similarity in {self.grams} of {self.first}, {self.second}"

    def count(self, table: Table, resources: Resources) -> Counts:
        """The n-grams of every first text, then those of every second text."""
        counter = Words if self.of == "words" else Characters
        columns = [table.texts(name) for name in self.reads()]
        return counter(column="text", n=self.n).count_in(columns, resources)

    def fit(self, table: Table, training: Training, resources: Resources) -> tuple[Fitted, Array]:
        counts = self.count(table, resources)
        texts = np.concatenate([training.rows, training.rows + len(table)])
        texts_with = counts.rows_with(texts)
        common = most_common(texts_with, 2, COMMONEST)
        rare = float(np.log((1 + len(texts)) / 2) + 1)
        idf = np.full(counts.width, rare)
        idf[common] = smoothed_idf(len(texts), texts_with[common])
        cosines = _cosines(counts, idf)
        known = cosines[training.rows]
        state = {
            "idf": dict(sorted(zip(counts.name(common, ""), idf[common].tolist(), strict=True))),
            "rare": rare,
            "mean": float(known.mean()),
            "std": float(known.std()) if np.ptp(known) > 1e-9 else 1.0,
        }
        fitted = Fitted([f"similarity in {self.grams}"], state)
        return fitted, self.standardised(cosines, fitted)

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> Array:
        counts, known, rare = (
            self.count(table, resources),
            fitted.state["idf"],
            fitted.state["rare"],
        )
        # A word that training never saw still makes two texts alike, if both hold it.
        idf = np.array([known.get(name, rare) for name in counts.name(np.arange(counts.width), "")])
        return self.standardised(_cosines(counts, idf), fitted)

    def standardised(self, cosines: Array, fitted: Fitted) -> Array:
        return (cosines[:, None] - fitted.state["mean"]) / fitted.state["std"] * self.weight

    def stages(self, row: Table, fitted: Fitted, resources: Resources) -> list[tuple[str, str]]:
        return [(column, row.texts(column)[0]) for column in self.reads()]


def _cosines(counts: Counts, idf: Array) -> Array:
    """Between each row in the first half of `counts` and its partner in the second."""
    vectors: Any = counts.matrix.astype(float)
    vectors.sort_indices()  # so that a row's sums do not depend on the other rows
    vectors.data = (1 + np.log(vectors.data)) * idf[vectors.indices]
    lengths = np.sqrt(vectors.multiply(vectors).sum(axis=1))
    pairs = len(lengths) // 2
    products = vectors[:pairs].multiply(vectors[pairs:]).sum(axis=1)
    return products / np.maximum(lengths[:pairs] * lengths[pairs:], 1)
