"""The row that a table's predictions are explained against."""

import numpy as np

from ...arrays import Array
from ...data.dataset import Dataset
from ...features.tabular.category import Category

BLOCK_CELLS = 200_000  # feature values summed at a time


def is_table(dataset: Dataset) -> bool:
    """Whether some column holds numbers, dates or categories. Texts and images have none."""
    pipeline, inputs = dataset.pipeline, dataset.inputs
    if inputs.lengths is not None or inputs.candidates > 1 or pipeline.image_shape:
        return False
    used = (template for template, fitted in pipeline.blocks if fitted.names)
    return any(isinstance(template, Category) or template.parsed_columns() for template in used)


def average_row(dataset: Dataset) -> Array:
    """Each feature's mean over the training rows. A category's is its share of the rows."""
    inputs, rows = dataset.inputs, dataset.splits["train"]
    size = max(1, int(BLOCK_CELLS / max(inputs.active, 1)))
    blocks = (inputs.block(rows[start : start + size]) for start in range(0, len(rows), size))
    sums = (np.ones(block.shape[0]) @ block for block in blocks)
    return sum(sums, np.zeros(inputs.width)) / len(rows)
