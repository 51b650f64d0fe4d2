"""The one row that the panes explain: typed input if there is some, or the selected example."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.dataset import Dataset
from ..data.inputs import Inputs
from ..data.table import Table
from ..debugger.debugger import Debugger
from ..debugger.parsing.examples import read_example
from ..features.template import Span

# So many characters of a cell are far more than a pane shows, and still quick to split into words.
EXCERPT = 20_000


@dataclass(frozen=True)
class Subject:
    dataset: Dataset
    table: Table  # a table that holds this row alone
    inputs: Inputs
    row: int  # its index in `inputs`
    typed: bool

    @property
    def name(self) -> str:
        return "your input" if self.typed else f"example {self.row + 1}"

    @cached_property
    def excerpt(self) -> Table:
        """The row for display, with only the start of a very long text."""
        row = self.table.take(np.array([0]))
        for name, (cell,) in self.table.columns.items():
            if isinstance(cell, str) and len(cell) > EXCERPT:
                row.columns[name] = [cell[:EXCERPT]]
        return row

    @cached_property
    def spans(self) -> list[Span]:
        pipeline, inputs = self.dataset.pipeline, self.inputs
        spans = pipeline.spans(self.excerpt)
        # The panes of a sequence model need a span for every token that it reads.
        if inputs.lengths is not None and len(spans) < len(inputs.row(self.row)[0]):
            return pipeline.spans(self.table)
        return spans


def subject(debugger: Debugger) -> Subject:
    dataset, tried = debugger.dataset, debugger.display.tried
    key = dataset, tried, debugger.example
    if known := debugger.kept("subject", key):
        return known
    if tried is None:
        row = debugger.example
        found = Subject(dataset, dataset.table.take(np.array([row])), dataset.inputs, row, False)
    else:
        table = read_example(dataset, tried)
        found = Subject(dataset, table, dataset.pipeline.transform(table), 0, True)
    return debugger.keep("subject", key, found)
