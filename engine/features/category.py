"""One-hot features: a row has a 1 under the value that it holds, and 0 under the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from .. import limits
from ..arrays import Matrix
from ..cells import label_key
from ..spec import Count, Positive
from ..table import Table
from .grams import offsets, sparse
from .measured import Columns, require_distinct, require_room
from .template import Fitted, Supplies, Template, Training
from .vocabulary import position

DENSE_FEATURES = 64


class OneHot(Template, frozen=True, kw_only=True):
    """A subclass says which features each row has; those seen in training rows are kept."""

    min_count: Count = 1  # training rows that must hold a value
    weight: Positive = 1.0

    def held(self, table: Table) -> Sequence[Sequence[str]]:
        """For each question, such as a column, the name of every row's answer; "" for none."""
        raise NotImplementedError

    def fit(self, table: Table, training: Training, supplies: Supplies) -> tuple[Fitted, Matrix]:
        held = self.held(table)
        rows: list[int] = training.rows.tolist()
        seen = Counter(answers[row] for answers in held for row in rows)
        names = sorted(name for name, times in seen.items() if name and times >= self.min_count)
        limits.require(len(names), limits.FEATURES, "features", f"Raise min_count in {self.label}.")
        return Fitted(names), self.encode(held, names)

    def transform(self, table: Table, fitted: Fitted, supplies: Supplies) -> Matrix:
        return self.encode(self.held(table), fitted.names)

    def encode(self, held: Sequence[Sequence[str]], names: list[str]) -> Matrix:
        codes = np.empty((len(held[0]), len(held)), np.int32)
        for at, answers in enumerate(held):
            found = {name: position(names, name) for name in set(answers)}
            code = {name: -1 if place is None else place for name, place in found.items()}
            codes[:, at] = [code[name] for name in answers]
        codes.sort(axis=1)
        known = codes >= 0
        if len(names) > DENSE_FEATURES:
            values = np.full(known.sum(), float(self.weight))
            return sparse(values, codes[known], offsets(known.sum(axis=1)), len(names))
        require_room(len(codes), len(names), self.label)
        matrix = np.zeros((len(codes), len(names)))
        matrix[np.nonzero(known)[0], codes[known]] = self.weight
        return matrix


class Category(OneHot, frozen=True, kw_only=True, tag="category"):
    """One feature for each value of a column, such as a colour or a country."""

    columns: Columns

    def __post_init__(self) -> None:
        require_distinct(self.columns, "columns")

    def reads(self) -> list[str]:
        return self.columns

    def held(self, table: Table) -> list[list[str]]:
        """Values that differ only in case or spaces are one value."""
        held = []
        for column in self.columns:
            texts = table.texts(column)
            keys = {text: _name(column, label_key(text)) for text in set(texts)}
            held.append([keys[text] for text in texts])
        return held

    def fit(self, table: Table, training: Training, supplies: Supplies) -> tuple[Fitted, Matrix]:
        by_key, matrix = super().fit(table, training, supplies)
        spellings: dict[str, str] = {}  # the commonest among the training rows
        for column in self.columns:
            texts = table.texts(column)
            for text, _ in Counter(texts[row] for row in training.rows.tolist()).most_common():
                spelled = _name(column, " ".join(text.split()))
                spellings.setdefault(_name(column, label_key(text)), spelled)
        return Fitted([spellings[key] for key in by_key.names], {"keys": by_key.names}), matrix

    def transform(self, table: Table, fitted: Fitted, supplies: Supplies) -> Matrix:
        return self.encode(self.held(table), fitted.state["keys"])


def _name(column: str, value: str) -> str:
    return f"{column}={value}" if value else f"{column} is missing"
