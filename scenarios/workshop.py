"""Rows and features that the variants of one scenario share, for as long as any uses them."""

from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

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


@dataclass(eq=False)
class Workshop:
    """Remembers what has been made, so that a change redoes only what it touches."""

    supplier: Supplier
    table: Table | None = None  # from the Python API
    materials: WeakValueDictionary[str, Material] = field(default_factory=WeakValueDictionary)
    examples: WeakValueDictionary[str, Examples] = field(default_factory=WeakValueDictionary)

    def prepare(self, data: Data) -> Examples:
        key = repr(replace(data, scale_target=False, ignore=[]))
        if (examples := self.examples.get(key)) is None:
            source = repr(
                replace(data, fold=1, validation=None, group=None, time=None, weight=None)
            )
            material = self.materials.get(source) or gather(data, self.supplier, self.table)
            task, truth, labelled = read_targets(material, data)
            classes = truth if isinstance(task, Classify) else None
            splits = split(material, data, np.flatnonzero(labelled), classes)
            skipped = 0 if material.links is not None else int((~labelled).sum())
            self.materials[source] = material
            weights = read_row_weights(material, data, splits)
            self.examples[key] = examples = Examples(
                material, task, truth, splits, skipped, weights
            )
        return examples
