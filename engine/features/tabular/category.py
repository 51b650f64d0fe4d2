"""One-hot features: a row has a 1 under the value that it holds, and 0 under the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ... import limits
from ...arrays import Array, Matrix
from ...data.columns import look_up
from ...data.ragged import csr, offsets
from ...data.spelling import KEYS, SIGNIFICANCE, Variants, choose_match, p_value, spelling_notes
from ...data.table import Table
from ...figures import counted
from ...spec import Count, Positive
from ..measured import Columns, require_distinct, require_room
from ..template import Fitted, Resources, Surprise, Template, Training, index_of

DENSE_FEATURES = 64  # A block with more features than this is stored as a sparse matrix.


class OneHot(Template, frozen=True, kw_only=True):
    """A subclass says which features each row has; those seen in training rows are kept."""

    min_count: Count = 1  # This many training rows must hold a value.
    weight: Positive = 1.0
    dense: bool = False  # Store the zeros however many there are, which is quicker for a network.

    def feature_names(self, table: Table) -> Sequence[Sequence[str]]:
        """For each question, such as a column, the name of each row's feature, or "" for none."""
        raise NotImplementedError

    def fit(self, table: Table, training: Training, resources: Resources) -> tuple[Fitted, Matrix]:
        feature_names = self.feature_names(table)
        rows: list[int] = training.rows.tolist()
        seen = Counter(answers[row] for answers in feature_names for row in rows)
        names = sorted(name for name, count in seen.items() if name and count >= self.min_count)
        limits.require(len(names), limits.FEATURES, "features", f"Raise min_count in {self.label}.")
        return Fitted(names), self.encode(feature_names, names)

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> Matrix:
        return self.encode(self.feature_names(table), fitted.names)

    def encode(self, feature_names: Sequence[Sequence[str]], names: list[str]) -> Matrix:
        codes = np.empty((len(feature_names[0]), len(feature_names)), np.int32)
        for index, answers in enumerate(feature_names):
            found = {name: index_of(names, name) for name in set(answers)}
            code = {name: -1 if feature is None else feature for name, feature in found.items()}
            codes[:, index] = [code[name] for name in answers]
        return self.one_hot(codes, len(names))

    def one_hot(self, codes: Array, width: int) -> Matrix:
        """Build the matrix from `codes`: each row's feature for each question, or -1 for none."""
        codes.sort(axis=1)  # A sparse row lists its columns in rising order.
        known = codes >= 0
        if width > DENSE_FEATURES and not self.dense:
            values = np.full(known.sum(), float(self.weight))
            return csr(values, codes[known], offsets(known.sum(axis=1)), width)
        require_room(len(codes), width, self.label)
        matrix = np.zeros((len(codes), width))
        matrix[np.nonzero(known)[0], codes[known]] = self.weight
        return matrix


class Category(OneHot, frozen=True, kw_only=True, tag="category"):
    """One feature for each value of a column, such as a colour or a country."""

    columns: Columns

    def __post_init__(self) -> None:
        require_distinct(self.columns, "columns")

    def reads(self) -> list[str]:
        return self.columns

    def fit(self, table: Table, training: Training, resources: Resources) -> tuple[Fitted, Matrix]:
        rows: list[int] = training.rows.tolist()
        seen: Counter[str] = Counter()
        matches, spellings, rare = {}, {}, {}
        for column in self.columns:
            every = table.texts(column)
            texts = [every[row] for row in rows]
            matches[column] = choose_match(texts, table.spelling, partial(_differ, training))
            counts: Counter[str] = Counter()
            # The commonest spelling comes first, and so becomes the feature's name.
            for text, count in Counter(texts).most_common():
                key = _name(column, value := KEYS[matches[column]](text))
                spellings.setdefault(key, _name(column, value and " ".join(text.split())))
                counts[key] += count
            rare[column] = sum(count < self.min_count for count in counts.values())
            seen.update(counts)
        keys = sorted(key for key, count in seen.items() if count >= self.min_count)
        limits.require(len(keys), limits.FEATURES, "features", f"Raise min_count in {self.label}.")
        state = {"keys": keys, "match": matches, "rare": rare}
        fitted = Fitted([spellings[key] for key in keys], state)
        return fitted, self.transform(table, fitted, resources)

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> Matrix:
        codes = np.empty((len(table), len(self.columns)), np.int32)
        for index, column in enumerate(self.columns):
            found = _features(table, column, fitted)
            codes[:, index] = look_up(found, table.texts(column), -1, np.int32)
        return self.one_hot(codes, len(fitted.names))

    def notes(self, table: Table, fitted: Fitted, key: str) -> list[str]:
        notes = []
        for column in self.columns:
            found = _features(table, column, fitted)
            read = {
                text: fitted.names[feature][len(column) + 1 :]
                for text, feature in found.items()
                if feature >= 0 and fitted.names[feature] != _name(column, "")
            }
            notes += spelling_notes(column, read, "categories", table.spelling)
            if (rare := fitted.state.get("rare", {}).get(column)) and -1 in found.values():
                notes.append(
                    f"Left out of {column}: {counted(rare, 'value')} that under {self.min_count} "
                    f"training rows hold. To keep every value, set {key}.min_count to 1."
                )
        return notes

    def surprises(self, table: Table, fitted: Fitted) -> Iterator[Surprise]:
        for column in self.columns:
            found = _features(table, column, fitted)
            if blank := {text for text in found if not text.strip()}:
                yield Surprise(column, "missing", table.blanks(column))
            unknown = {text for text, feature in found.items() if feature < 0}
            if unseen := dict.fromkeys(unknown - blank, True):
                yield Surprise(column, "unseen", look_up(unseen, table.texts(column), 0, bool))


def _differ(training: Training, variants: Variants) -> bool:
    """Whether the target tells apart spellings such as m and M."""
    targets = training.values if training.labels is None else training.labels
    return (
        targets is not None
        and p_value(variants, targets, training.labels is not None) < SIGNIFICANCE
    )


def _features(table: Table, column: str, fitted: Fitted) -> dict[str, int]:
    """For each distinct text in a column, the index of its feature, or -1 if it has none."""
    key, keys = KEYS[fitted.state.get("match", {}).get(column, "caseless")], fitted.state["keys"]
    found = {text: index_of(keys, _name(column, key(text))) for text in table.distinct(column)}
    return {text: -1 if feature is None else feature for text, feature in found.items()}


def _name(column: str, value: str) -> str:
    return f"{column}={value}" if value else f"{column} is missing"
