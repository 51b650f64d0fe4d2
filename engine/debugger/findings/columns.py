"""The user's columns that a model reads, each as an array that the checks of the data can share."""

from dataclasses import dataclass, field
from string import ascii_lowercase, ascii_uppercase, punctuation

import numpy as np

from ...arrays import Array, Rows
from ...data.columns import as_texts, hashable, look_up
from ...data.dataset import Dataset
from ...features.tabular.pixels import Pixels
from ..work import Work

GLANCE = 60  # rows enough to tell a text from a category
PROSE = 4  # words in a cell, on average
_PLAIN = bytes.maketrans(
    (ascii_uppercase + punctuation).encode(), (ascii_lowercase + " " * len(punctuation)).encode()
)


@dataclass
class Columns:
    """Each array has an entry for every row of the table."""

    numbers: dict[str, Array] = field(default_factory=dict)  # nan is a missing value
    times: dict[str, Array] = field(default_factory=dict)
    categories: dict[str, Array] = field(default_factory=dict)  # equal cells share a code
    texts: dict[str, list[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.numbers) + len(self.times) + len(self.categories) + len(self.texts)

    def matrix(self, rows: Rows) -> Array:
        """The numbers of some rows, as (rows, columns)."""
        return np.array([values[rows] for values in self.numbers.values()]).reshape(-1, len(rows)).T


def read_columns(dataset: Dataset, sample: Rows) -> Work[Columns]:
    """`sample` has training rows in a random order."""
    table, found, parsed = dataset.table, Columns(), {}
    for template, fitted in dataset.pipeline.blocks:
        parsed |= template.parsed_columns()
        if isinstance(template, Pixels):
            parsed |= dict.fromkeys(fitted.state["columns"], "numbers")
    for done, name in enumerate(dataset.pipeline.reads):
        yield done / len(dataset.pipeline.reads)
        cells = table.column(name)
        if kind := parsed.get(name):
            holder = found.numbers if kind == "numbers" else found.times
            holder[name] = table.values_and_faults(kind, name).values
        elif _is_text(as_texts([cells[row] for row in sample[:GLANCE].tolist()])):
            found.texts[name] = table.texts(name)
        else:
            cells = hashable(cells)
            codes = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
            found.categories[name] = look_up(codes, cells, -1, np.intp)
    return found


def words_of(text: str) -> list[str]:
    """A rough, quick cut. In a script with no spaces, each pair of characters counts as a word."""
    words = text.casefold().split()
    if text.isascii() or len(text) < 8 * len(words):
        return words
    joined = "".join(words)
    return [joined[start : start + 2] for start in range(len(joined) - 1)]


def words_of_each(texts: list[str]) -> list[list[str]]:
    """Without punctuation. The texts are cleaned as one run of bytes, which is far quicker."""
    joined = "\0".join([text.replace("\0", " ") for text in texts])
    cleaned = joined.encode(errors="replace").translate(_PLAIN).decode().split("\0")
    return [text.split() if text.isascii() else words_of(text) for text in cleaned[: len(texts)]]


def _is_text(cells: list[str]) -> bool:
    different = set(cells) - {""}
    words = sum(len(words_of(cell[:200])) for cell in different)
    return len(different) > len(cells) / 2 and words >= PROSE * len(different)
