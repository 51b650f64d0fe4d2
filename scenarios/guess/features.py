"""The templates that suit each kind of column."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.features.catalog import AnyTemplate
from ...engine.features.category import Category
from ...engine.features.dates import Date
from ...engine.features.difference import Difference, OneSided
from ...engine.features.numeric import Log, Number
from ...engine.features.pairs import Overlap
from ...engine.features.surface import Surface
from ...engine.features.words import Characters, Words
from .columns import Column
from .target import are_choices, words_matter

WIDE = 1_000  # with more category values than this, updating every weight is too slow
# Runs of characters are slow to count, and help only where words are few: in short, scarce texts.
SHORT, LETTERS = 200, 5_000_000
WEIGHTS = 5_000_000  # for one vocabulary, over all classes


def listed(names: Sequence[str]) -> str:
    if len(names) > 6:
        return f"{', '.join(names[:4])} and {len(names) - 4:,} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


@dataclass
class Plan:
    """Templates for a table, gathered kind by kind."""

    rows: int
    classes: list[str]  # none in a regression
    sparse: bool  # too many features to penalise each one at every step
    texts: int
    features: list[AnyTemplate] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    width: int = 0  # about how many features come from numbers, dates and categories
    bias: bool = True

    def add_numbers(self, columns: list[Column]) -> None:
        # A row of text has length 1, and a few standardised numbers would drown it.
        weight = 0.5 if self.sparse else 1.0
        if self.texts and not self.sparse and len(self.classes) > 2:
            # Parting many classes by a few numbers takes large weights, and the penalty that
            # words need would forbid them. Larger values do the same with smaller weights.
            weight = max(1.0, round((32 / len(columns)) ** 0.5))
        names = [column.name for column in columns]
        self.features.append(Number(columns=names, scale="standard", weight=weight))
        self.notes.append(f"Numbers, standardised: {listed(names)}.")
        if tailed := [column.name for column in columns if _has_long_tail(column)]:
            self.features.append(Log(columns=tailed, scale="standard", weight=weight))
            self.notes.append(f"Logarithms too, for a long tail: {listed(tailed)}.")
        if gaps := [f"{column.name} ({column.missing:,})" for column in columns if column.missing]:
            self.notes.append(f"Missing values take the mean, with a flag: {listed(gaps)}.")
        self.width += len(names) + len(tailed)

    def add_categories(self, columns: list[Column]) -> None:
        names = [column.name for column in columns]
        many = any(len(set(column.texts)) > 50 for column in columns)
        self.features.append(Category(columns=names, min_count=2 if many else 1))
        self.notes.append(f"Categories: {listed(names)}.")
        self.notes += [f"{c.name} is a category because {c.remark}." for c in columns if c.remark]
        self.width += len(names)

    def add_date(self, column: Column) -> None:
        if self.rows < 200:  # too few to learn a weight for each month, weekday and hour
            self.features.append(Date(column=column.name, parts=["trend"]))
            self.notes.append(f"A date, as a trend: {column.name}.")
        else:
            self.features.append(Date(column=column.name))
            self.notes.append(f"A date, as its trend, month, weekday and hour: {column.name}.")
        self.width += 4

    def add_faint_text(self, column: Column) -> None:
        options = self._vocabulary() | {"min_count": 2, "max_features": WIDE, "weight": 0.1}
        self.features.append(Words(column=column.name, **options))
        self.notes.append(f"Text, faintly, as its words say little of the target: {column.name}.")

    def add_texts(self, columns: list[Column], truth: Array) -> None:
        prose = [column for column in columns if column.holds == "text"]
        longest = sorted(prose, key=_mean_length)[-2:]
        pair = [column for column in prose if any(column is other for other in longest)]
        if len(pair) == 2 and are_choices(pair[0], pair[1], self.classes, truth):
            self._add_choice(pair[0], pair[1], truth)
            columns = [column for column in columns if all(column is not side for side in pair)]
        elif len(pair) == 2:
            first, second = (column.name for column in pair)
            self.features.append(Overlap(first=first, second=second, measures=["cosine"], weight=5))
            self.features.append(
                Overlap(first=first, second=second, measures=["words"], **self._vocabulary())
            )
            self.notes.append(f"Overlap: the words that {first} and {second} share.")
        for column in columns:
            templates = self._grams(column, column.name)
            self.features += templates
            kinds = listed([template.kind for template in templates])
            self.notes.append(f"Text, as TF-IDF of {kinds}: {column.name}.")

    def _add_choice(self, first: Column, second: Column, truth: Array) -> None:
        templates = self._grams(first, "text", masks=["url"])
        templates.append(Surface(column="text", measures="all", weight=0.15))
        self.features.append(Difference(first=first.name, second=second.name, templates=templates))
        self.notes.append(
            f"The class seems to say which of {first.name} and {second.name} wins, "
            "so the features are those of the first minus those of the second."
        )
        self.bias = bool(abs(truth.mean() - 0.5) > 0.05)  # only if one side wins more often

    def _grams(self, column: Column, name: str, **options: Any) -> list[OneSided]:
        options |= self._vocabulary()
        if column.holds == "name":  # one word has only its spelling
            return [Characters(column=name, n=[2, 3, 4], **options)]
        templates: list[OneSided] = [Words(column=name, n=[1, 2], **options)]
        length = _mean_length(column)
        if self.rows >= 50 and length <= SHORT and self.rows * length <= LETTERS:
            templates.append(Characters(column=name, n=[4], lower=False, **options))
        return templates

    def _vocabulary(self) -> dict[str, Any]:
        most = min(WEIGHTS // max(len(self.classes), 1), 500_000)
        return {
            "value": "tfidf",
            "sublinear": True,
            "normalize": True,
            "weight": 1.0 if self.sparse else 0.4,  # a smaller value feels the penalty more
            "min_count": 1 if self.rows < 500 else 2,
            "max_features": most if self.rows * 30 > most else None,
        }


def guess_features(columns: list[Column], rows: int, classes: list[str], truth: Array) -> Plan:
    def holding(*kinds: str) -> list[Column]:
        return [column for column in columns if column.holds in kinds]

    texts, categories, faint = holding("text", "name"), holding("category"), []
    if len(texts) < len(columns):
        # Beside other columns, a name is one more category, and idle words mostly add noise.
        texts, categories = holding("text"), holding("category", "name")
        if len(texts) == 1 and rows >= 50 and not words_matter(texts[0], truth, len(classes)):
            texts, faint = [], texts
    values = sum(count > 1 for column in categories for count in Counter(column.texts).values())
    # Stopping early suits text alone. Beside numbers, which need longer, a penalty does better.
    weights = rows * len(texts) * (len(classes) if len(classes) > 2 else 1)
    penalised = len(texts) < len(columns) and weights <= 150_000 and values <= WIDE
    plan = Plan(rows, classes, sparse=not penalised, texts=len(texts))
    if numbers := holding("number"):
        plan.add_numbers(numbers)
    if categories:
        plan.add_categories(categories)
    for column in holding("date"):
        plan.add_date(column)
    for column in faint:
        plan.add_faint_text(column)
    plan.add_texts(texts, truth)
    return plan


def _mean_length(column: Column) -> float:
    return sum(map(len, column.texts)) / len(column.texts)


def _has_long_tail(column: Column) -> bool:
    """Whether a few huge values would squeeze all the others together, once standardised."""
    values = np.abs(np.asarray(column.values)[column.present])
    if len(values) < 50 or len(np.unique(values)) <= 20:
        return False
    middle, high = np.quantile(values, [0.5, 0.75])
    return bool(high > 0 and (values / high).std() > 1 and values.max() > max(5, 5 * middle))
