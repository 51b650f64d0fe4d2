"""Rows and features that the variants of one scenario share, for as long as any uses them."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
from msgspec.structs import replace

from ...engine.arrays import Array, Rows
from ...engine.data.dataset import Dataset
from ...engine.data.table import Table
from ...engine.data.tasks import AnyTask, Classify
from ...engine.features.template import Fitted
from ..format.schema import Data
from ..resources.loader import ResourceLoader
from .raw_data import RawData
from .row_weights import read_row_weights
from .sources import gather
from .splitting import split
from .targets import read_targets

# These keys have no bearing on the rows that a source gives.
_SPLITTING = ("validation", "fold", "group", "copies", "time")
_LEARNING = ("weight", "positive", "scale_target", "log_target", "ignore", "kinds")
_AFTER_READING: dict[str, Any] = {key: getattr(Data(), key) for key in _SPLITTING + _LEARNING}


@dataclass(eq=False)
class Examples:
    """A `[data]` table's rows, labelled and split, with the features made of them so far."""

    raw_data: RawData
    task: AnyTask
    labels: Array
    splits: dict[str, Rows]
    skipped: int  # rows with no target
    row_weights: Array | None
    target: str = ""  # the table's own name for that column; a chat has none
    guesses: dict[str, Any] = field(default_factory=dict)
    blocks: dict[str, tuple[Fitted, Any]] = field(default_factory=dict)
    datasets: WeakValueDictionary[str, Dataset] = field(default_factory=WeakValueDictionary)


@dataclass(frozen=True)
class DataGuess:
    """The keys of `[data]` that have to be guessed before the rows are split."""

    keys: dict[str, Any]
    notes: list[str]


@dataclass(eq=False)
class DataCache:
    """Caches what has been made, so that a change redoes only what it touches."""

    resources: ResourceLoader
    table: Table | None = None  # from the Python API
    findings_shown: bool = False  # This is here since every attempt at a puzzle must share it.
    raw_data_by_source: WeakValueDictionary[str, RawData] = field(
        default_factory=WeakValueDictionary
    )
    examples: WeakValueDictionary[str, Examples] = field(default_factory=WeakValueDictionary)
    guesses: WeakKeyDictionary[RawData, dict[str, DataGuess]] = field(
        default_factory=WeakKeyDictionary
    )

    def raw_data(self, data: Data) -> RawData:
        """It is cached only while the caller, or some Examples, holds it."""
        key = repr(replace(data.unedited, **_AFTER_READING))
        if (raw_data := self.raw_data_by_source.get(key)) is None:
            raw_data = gather(data, self.resources, self.table)
            table = raw_data.table.with_settings(data.decimal, data.dates, data.spelling)
            self.raw_data_by_source[key] = raw_data = dataclasses.replace(raw_data, table=table)
        return raw_data

    def prepare(self, data: Data) -> Examples:
        """Edits are applied later, so that runs which differ only by them share all of this."""
        data = data.unedited
        key = repr(replace(data, scale_target=False, log_target=False, ignore=[], kinds={}))
        if (examples := self.examples.get(key)) is None:
            raw_data = self.raw_data(data)
            data = replace(data, **raw_data.settled)
            task, labels, labelled = read_targets(raw_data, data)
            classes = labels if isinstance(task, Classify) else None
            splits = split(raw_data, data, np.flatnonzero(labelled), classes)
            skipped = 0 if raw_data.links is not None else int((~labelled).sum())
            weights = read_row_weights(raw_data, data, splits)
            has_target = not (task.ranks or task.per_token)
            target = raw_data.table.resolve(data.target or raw_data.target) if has_target else ""
            examples = Examples(raw_data, task, labels, splits, skipped, weights, target)
            self.examples[key] = examples
        return examples

    def guess_data(self, raw_data: RawData, data: Data) -> DataGuess:
        """Every fold and seed gets the same guess, so that they can be compared."""
        data = data.unedited
        known, key = self.guesses.setdefault(raw_data, {}), repr(replace(data, fold=1, seed=0))
        if key not in known:
            from ..guess import guess_split

            known[key] = DataGuess(*guess_split(raw_data, replace(data, **raw_data.settled)))
        return known[key]
