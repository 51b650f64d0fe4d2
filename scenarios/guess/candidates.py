"""The candidates that are worth trying on a table, and the scenario that each one stands for."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...engine.arrays import Array, Rows
from ...engine.data.table import Table
from ...engine.features.catalog import AnyTemplate
from ...engine.features.tabular.category import Category
from ...engine.features.tabular.piecewise import Piecewise
from ..format.candidate import Candidate
from .columns import Column
from .features import Plan

FEWEST_ROWS = 80  # Fewer training rows could not show that anything beats the linear model.
BUCKETS, FEWEST_BUCKETS = 8, 4  # for each number
MOST_BUCKETS = 400  # in all, since each one costs a network a weight for every unit
CATEGORY_VALUES = 200  # A network gets features for only about so many of the commonest.
WIDEST = 2_000  # With more features than this, a network is too slow to try unasked.
CELLS = 40_000_000  # Buckets, and categories in full, may each add at most so many values.
NARROW = 16  # A layer with fewer units cannot afford the ones that ReLU lets die.
HIDDEN = {"small network": [64, 64], "network": [128, 128]}


@dataclass(frozen=True)
class Options:
    """What a table offers to models other than the plain linear one."""

    features: list[AnyTemplate]  # for a network
    worthwhile: bool  # whether anything is worth trying unasked
    width: int  # about how many features those make
    buckets: Piecewise | None
    left_out: list[str]  # the columns of text, which a network does without
    classifies: bool
    skewed: bool  # whether the target is positive, with a long tail
    linear_is_quick: bool  # whether it has so few features that its variants are worth trying

    def candidates(self, model: Mapping[str, Any], data: Mapping[str, Any]) -> list[Candidate]:
        """The simplest first. `model` and `data` hold the user's own keys, which all must suit."""
        if not (self.features and self.worthwhile) or not has_free_layers(model):
            return []
        bucketed, log = self.buckets is not None, self.skewed and "log_target" not in data
        linear = [Candidate()]
        if self.linear_is_quick:
            linear += [Candidate(log=True)] * log + [Candidate(buckets=True)] * bucketed
        small = [Candidate("small network", bucketed)]
        large = [Candidate("network"), *[Candidate("network", True)] * bucketed]
        large += [Candidate("network", bucketed, True)] * log
        if "hidden" in model:  # The layers are given, and the text may be why.
            return [] if self.left_out else large
        asks_for_layers = model.keys() & {"activation", "dropout"}
        return (small + large) if asks_for_layers else (linear + small + large)

    def features_of(self, candidate: Candidate, linear: list[AnyTemplate]) -> list[AnyTemplate]:
        """Buckets come last, so that the other templates have the same numbers in every one."""
        buckets = [self.buckets] if candidate.buckets and self.buckets else []
        return [*(self.features if candidate.is_network else linear), *buckets]

    def width_of(self, candidate: Candidate) -> int:
        buckets = self.buckets if candidate.buckets else None
        return self.width + (buckets.count * len(buckets.columns) if buckets else 0)


def has_free_layers(model: Mapping[str, Any]) -> bool:
    """Whether the user's own `[model]` keys leave room for hidden layers on guessed features."""
    is_fixed = model.get("encoder") or model.get("init", "random") != "random"
    has_none = model.get("hidden") in ([], ())
    return model.get("kind", "network") == "network" and not (has_none or is_fixed)


def network_model(candidate: Candidate, given: Mapping[str, Any]) -> dict[str, Any]:
    hidden = given.get("hidden", HIDDEN[candidate.size])
    activation = "relu" if min(hidden) >= NARROW else "tanh"
    return {"hidden": hidden, "activation": activation, "dtype": "float32"}


def guess_options(
    table: Table, columns: list[Column], plan: Plan, train: Rows, targets: Array | None
) -> Options:
    """`train` is the training rows, without copies. `targets` has the values, in a regression."""

    def holding(*kinds: str) -> list[Column]:
        return [column for column in columns if column.holds in kinds]

    numbers, texts = holding("number"), holding("text", "vector")
    room = CELLS // len(table)
    # A network has its own plan, in which nothing needs to be balanced against words.
    own = Plan(plan.rows, plan.classes, sparse=False, texts=0)
    if numbers:
        own.add_numbers(numbers)
    width = own.width
    if categories := [column.name for column in holding("category", "name")]:
        least, kept = _commonest(table, categories, train)
        if kept:
            own.features.append(Category(columns=categories, min_count=least, dense=kept <= room))
        width += kept
    dates = [template for template in plan.features if template.kind == "date"]
    width += 20 * len(dates)
    # Where there is text to learn from, a network on the other columns needs a few numbers.
    promising = len(numbers) >= 2 if plan.texts or holding("vector") else True
    worthwhile = promising and len(train) >= FEWEST_ROWS and width <= WIDEST
    return Options(
        features=[*own.features, *dates],
        worthwhile=worthwhile,
        width=width,
        buckets=_buckets(numbers, min(room, MOST_BUCKETS)),
        left_out=[column.name for column in texts],
        classifies=targets is None,
        skewed=targets is not None and _is_skewed(targets),
        linear_is_quick=not (plan.sparse or plan.texts),
    )


def _commonest(table: Table, columns: list[str], rows: Rows) -> tuple[int, int]:
    """The min_count that keeps the commonest values of these columns, and how many it keeps."""
    picked = rows.tolist()
    each = (Counter(map(table.texts(name).__getitem__, picked)).values() for name in columns)
    counts = np.array(sorted((count for found in each for count in found), reverse=True))
    most = max(CATEGORY_VALUES, 4 * len(columns))
    least = int(counts[most]) + 1 if len(counts) > most else 1
    return least, int((counts >= least).sum())


def _buckets(numbers: list[Column], room: int) -> Piecewise | None:
    """A column with two values is one range already."""
    varied = [c.name for c in numbers if len(np.unique(np.asarray(c.values)[c.present])) > 2]
    count = min(BUCKETS, room // max(len(varied), 1))
    if not varied or count < FEWEST_BUCKETS:
        return None
    return Piecewise(columns=varied, count=count, centre=True, weight=1.5)


def _is_skewed(values: Array) -> bool:
    """Whether the values are positive, and their logarithms are much the more symmetric."""
    if not len(values) or values.min() <= 0 or values.min() == values.max():
        return False
    plain, logged = (_skewness(each) for each in (values / values.max(), np.log(values)))
    return plain > 1 and abs(logged) < plain / 2


def _skewness(values: Array) -> float:
    return float((((values - values.mean()) / (values.std() or 1)) ** 3).mean())
