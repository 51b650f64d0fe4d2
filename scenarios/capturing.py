"""Gathers from a debugger all that a run file holds."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.arrays import Array
from ..engine.cells import Column, cell_text
from ..engine.debugger.debugger import Debugger
from ..engine.debugger.runs import Run
from ..engine.models.neighbors import Neighbors
from .runfile import FORMAT, Packed, RunFile, StoredRun, problem_of
from .version import VERSION


def capture(debugger: Debugger, path: Path) -> RunFile:
    problem, dataset, learner = problem_of(debugger.run), debugger.dataset, debugger.learner
    supplier, table = problem.workshop.supplier, problem.workshop.table
    stored: dict[str, Array] = {}
    if isinstance(learner, Neighbors):
        rows = learner.stored(debugger.state)
        x = dataset.inputs.block(rows)
        stored = {"truth": dataset.truth[rows], "values": x}
        if dataset.inputs.sparse:
            stored |= {"values": x.data, "features": x.indices, "starts": x.indptr}
    metrics: Any = debugger.timeline.history.measure(debugger.state)
    try:
        relative = os.path.relpath(supplier.folder, path.resolve().parent)
    except ValueError:  # on another Windows drive
        relative = str(supplier.folder)
    return RunFile(
        format=FORMAT,
        versions={"stepgrad": VERSION, "numpy": np.__version__},
        folder=str(supplier.folder),
        folder_from_here=relative,
        runs=[store_run(run) for run in debugger.runs],
        current=debugger.current,
        breakpoints={known.number: known.text for known in debugger.breakpoints},
        task=dataset.task,
        fitted=[fitted for _, fitted in dataset.pipeline.blocks],
        lexicons={name: dict(words) for name, words in supplier.lexicons.items()},
        stored={name: Packed.of(array) for name, array in stored.items()},
        table=None if table is None else {n: _plain(cells) for n, cells in table.columns.items()},
        metrics=metrics,
    )


def store_run(run: Run) -> StoredRun:
    problem, memo = problem_of(run), run.memo()
    scenario = dict(problem.resolved.values)
    if problem.document.overridden:
        scenario.pop("expect", None)  # it was written for other settings
    metrics: Any = memo.records
    return StoredRun(
        problem.name,
        run.note,
        scenario,
        problem.saved_hash or problem.data_hash,
        list(memo.edits),
        memo.state.step,
        memo.frontier,
        Packed.of(memo.state.array),
        metrics,
        memo.divergence,
    )


def _plain(cells: Column) -> list[Any]:
    """Cells as JSON can hold them. Numbers stay numbers, for the sake of custom templates."""
    listed = cells.tolist() if isinstance(cells, np.ndarray) else cells
    return [c if c is None or type(c) in (bool, int, float) else cell_text(c) for c in listed]
