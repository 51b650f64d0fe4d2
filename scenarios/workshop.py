"""Rows and features that the variants of one scenario share, for as long as any uses them."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
from msgspec.structs import replace

from ..engine.arrays import Array, Rows
from ..engine.dataset import Dataset
from ..engine.features.template import Fitted
from ..engine.table import Table
from ..engine.tasks import AnyTask, Classify
from .material import Material
from .row_weights import read_row_weights
from .schema import Data
from .sources import gather
from .splitting import split
from .supplies import Supplier
from .targets import read_targets

# These keys have no bearing on the rows that a source gives.
_SPLITTING = ("validation", "fold", "group", "copies", "time")
_LEARNING = ("weight", "positive", "scale_target", "ignore", "kinds")
_AFTER_READING: dict[str, Any] = {key: getattr(Data(), key) for key in _SPLITTING + _LEARNING}


@dataclass(eq=False)
class Examples:
    """A `[data]` table's rows, labelled and split, with the features made of them so far."""

    material: Material
    task: AnyTask
    truth: Array
    splits: dict[str, Rows]
    skipped: int  # rows with no target
    row_weights: Array | None
    guesses: dict[str, Any] = field(default_factory=dict)
    blocks: dict[str, tuple[Fitted, Any]] = field(default_factory=dict)
    datasets: WeakValueDictionary[str, Dataset] = field(default_factory=WeakValueDictionary)


@dataclass(frozen=True)
class DataGuess:
    """The keys of `[data]` that have to be guessed before the rows are split."""

    keys: dict[str, Any]
    notes: list[str]


@dataclass(eq=False)
class Workshop:
    """Remembers what has been made, so that a change redoes only what it touches."""

    supplier: Supplier
    table: Table | None = None  # from the Python API
    materials: WeakValueDictionary[str, Material] = field(default_factory=WeakValueDictionary)
    examples: WeakValueDictionary[str, Examples] = field(default_factory=WeakValueDictionary)
    guesses: WeakKeyDictionary[Material, dict[str, DataGuess]] = field(
        default_factory=WeakKeyDictionary
    )

    def material(self, data: Data) -> Material:
        """It is remembered only while the caller, or some Examples, holds it."""
        key = repr(replace(data, **_AFTER_READING))
        if (material := self.materials.get(key)) is None:
            material = gather(data, self.supplier, self.table)
            table = material.table.with_settings(data.decimal, data.dates, data.spelling)
            self.materials[key] = material = dataclasses.replace(material, table=table)
        return material

    def prepare(self, data: Data) -> Examples:
        key = repr(replace(data, scale_target=False, ignore=[], kinds={}))
        if (examples := self.examples.get(key)) is None:
            material = self.material(data)
            data = replace(data, **material.settled)
            task, truth, labelled = read_targets(material, data)
            classes = truth if isinstance(task, Classify) else None
            splits = split(material, data, np.flatnonzero(labelled), classes)
            skipped = 0 if material.links is not None else int((~labelled).sum())
            weights = read_row_weights(material, data, splits)
            examples = Examples(material, task, truth, splits, skipped, weights)
            self.examples[key] = examples
        return examples

    def guess_data(self, material: Material, data: Data) -> DataGuess:
        """Every fold and seed gets the same guess, so that they can be compared."""
        known, key = self.guesses.setdefault(material, {}), repr(replace(data, fold=1, seed=0))
        if key not in known:
            from .guess import guess_split

            known[key] = DataGuess(*guess_split(material, replace(data, **material.settled)))
        return known[key]
