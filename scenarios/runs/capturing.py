"""Gathers from a debugger all that a run file holds."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.data.parse_numbers import Column, cell_text
from ...engine.data.table import Table
from ...engine.debugger.debugger import Debugger
from ...engine.debugger.runs import Run
from ...engine.features.tabular.pixels import Pixels
from ...engine.models.state import State
from .. import builtin
from ..data.data_cache import DataCache
from ..data.hashing import NO_DATA_HASH
from ..data.reading.request import whole_of
from ..files.access import HOLD_CELLS, STANDARD_INPUT, named_files
from ..files.paths import located
from ..format.document import Document
from ..format.migrations import RUN_FORMAT
from ..problem import Problem
from ..version import VERSION
from .op_checks import op_hashes
from .packed import Packed
from .runfile import RunFile, StoredRun, problem_of, sealed_text
from .saved_problem import curve_rows, custom_sum, function_names, is_unopened

# The optimizer's memory is left out if it has so many bytes, and if a replay would make it again
# within so many microseconds for each byte, and so many in all.
LARGE_MEMORY, REPLAY_PER_BYTE, LONGEST_REPLAY = 2**21, 0.5, 5_000_000


def capture(debugger: Debugger, path: Path, with_rows: bool = True) -> RunFile:
    """Without the rows that came from Python, the file can predict, but cannot be reopened."""
    problem, dataset, learner = problem_of(debugger.run), debugger.dataset, debugger.learner
    resources = problem.data_cache.resources
    runs = [store_run(run, hashed=with_rows) for run in debugger.runs]
    table = _needed_table([problem_of(run) for run in debugger.runs], runs) if with_rows else None
    names = named_files([run.scenario for run in runs])
    paths = [located(name, resources.folder) for name in names if name != STANDARD_INPUT]
    stored: dict[str, Array] = {}
    if (rows := learner.stored_rows(debugger.state)) is not None:
        x = dataset.inputs.block(rows)
        stored = {"labels": dataset.labels[rows], "values": x, "examples": rows + 1}
        if dataset.inputs.sparse:
            stored |= {"values": x.data, "features": x.indices, "starts": x.indptr}
    metrics: Any = debugger.timeline.history.measure(debugger.state)
    try:
        relative = os.path.relpath(resources.folder, path.resolve().parent)
    except ValueError:  # on another Windows drive
        relative = str(resources.folder)
    return RunFile(
        format=RUN_FORMAT,
        versions={"stepgrad": VERSION, "numpy": np.__version__},
        folder=str(resources.folder),
        folder_from_here=relative,
        runs=runs,
        current=debugger.current,
        breakpoints={known.number: known.text for known in debugger.breakpoints},
        task=dataset.task,
        fitted=[fitted for _, fitted in dataset.pipeline.blocks],
        lexicons={name: dict(words) for name, words in resources.lexicons.items()},
        stored={name: Packed.of(array) for name, array in stored.items()},
        table=None if table is None else {n: _plain(cells) for n, cells in table.columns.items()},
        metrics=metrics,
        columns=dataset.pipeline.reads,
        view=view if (view := debugger.display.view) in ("runs", "playground") else "overview",
        functions={name: resources.function_hashes[name] for name in function_names(problem)}
        | op_hashes(learner, resources),
        seals=resources.access.seal(paths, sealed_text(runs)),
        form=problem.form,
        reviews={key: review for key, review in debugger.reviews.items() if review.decisions},
        average_row=None if learner.average_row is None else Packed.of(learner.average_row),
    )


def holds_rows(file: RunFile) -> bool:
    """Whether it holds any of the user's own rows, so that it must be written as private."""
    data = file.run.scenario.get("data", {})
    public = data.keys() & {"generator", "dataset"} and not any(named_files(data))
    if file.table is not None or (file.stored and not public):
        return True
    for run in file.runs:
        if own := _written_rows(run.scenario):
            known = run.name in builtin.groups()
            if not known or own != _written_rows(Document.built_in(run.name).values):
                return True
    return False


def _written_rows(scenario: dict[str, Any]) -> list[Any]:
    tables = (each.get("data") for each in [scenario, *scenario.get("scenes", {}).values()])
    known = [data for data in tables if isinstance(data, dict)]
    return [data[key] for data in known for key in HOLD_CELLS if key in data]


def store_run(run: Run, hashed: bool = True) -> StoredRun:
    """Hashing spells out every cell, which is slow, and only a run to be reopened needs it."""
    problem, memo = problem_of(run), run.memo()
    scenario = dict(problem.resolved.values)
    if problem.document.overridden:
        scenario.pop("expect", None)  # It was written for other settings.
    metrics: Any = memo.records
    return StoredRun(
        problem.name,
        run.note,
        scenario,
        problem.saved_hash or (problem.data_hash if hashed else NO_DATA_HASH),
        list(memo.edits),
        memo.state.step,
        memo.frontier,
        Packed.of(_worth_storing(memo.state, problem)),
        metrics,
        memo.divergence,
        custom_sum(problem),
        memo.worst_batches,
        curve_rows(problem),
    )


def _worth_storing(state: State, problem: Problem) -> Array:
    """The optimizer's memory is half or more of a state, and predicting does without it."""
    size = state.array[1:].nbytes
    if size < LARGE_MEMORY or is_unopened(problem):
        return state.array
    is_quick = state.step * problem.learner.step_cost <= min(size * REPLAY_PER_BYTE, LONGEST_REPLAY)
    return state.array[:1] if is_quick else state.array


def _needed_table(problems: list[Problem], runs: list[StoredRun]) -> Table | None:
    """Rows from Python or standard input must be stored. Keep only the columns that are read."""
    data_cache = problems[0].data_cache
    users = [pair for pair in zip(problems, runs, strict=True) if _uses_given_rows(pair[0])]
    if (whole := data_cache.table) is None or not users:
        return None
    names = (name for problem, _ in users for name in _columns_read(problem, whole))
    # A column of lists is read as one column for each position in them.
    given = (name if whole.has(name) else whole_of(name) for name in names if name)
    needed = {whole.resolve(name) for name in given if name and whole.has(name)}
    table = Table({name: cells for name, cells in whole.columns.items() if name in needed})
    for problem, run in users:
        # With a template that finds its own columns, the data hash covers every column. Some are
        # dropped here, so the hash is made again for those that remain.
        finds_own = any(t.enabled and not t.reads() for t in problem.templates)
        if finds_own and len(needed) < len(whole.columns):
            run.data_hash = Problem(
                problem.resolved, DataCache(data_cache.resources, table)
            ).data_hash
    return table


def _uses_given_rows(problem: Problem) -> bool:
    data = problem.written.data
    return data.file == STANDARD_INPUT or not (data.sources or problem.written.graph)


def _columns_read(problem: Problem, table: Table) -> list[str | None]:
    data = problem.scenario.data
    names = [data.target, data.group, data.time, data.weight]
    names += [name for columns in data.copies or [] for name in columns]
    if data.is_chat:
        from ..data.chats import LINKS

        names += [LINKS, data.layout.log_column(table), data.layout.id_column(table)]
    for template in (template for template in problem.templates if template.enabled):
        if isinstance(template, Pixels):
            names += template.columns or template.numbered_columns(problem.examples.raw_data.table)
        else:
            names += template.reads() or table.columns
    return names


def _plain(cells: Column) -> list[Any]:
    """Cells as JSON can hold them. Numbers stay numbers, for the sake of custom templates."""
    listed = cells.tolist() if isinstance(cells, np.ndarray) else cells
    sizes = {len(cell) for cell in listed if isinstance(cell, list | tuple | np.ndarray)}
    are_vectors = len(sizes - {0}) == 1  # lists of unequal length are read as their text
    return [_plain_cell(cell, are_vectors) for cell in listed]


def _plain_cell(cell: Any, are_vectors: bool) -> Any:
    if cell is None or type(cell) in (str, bool, int, float):
        return cell
    if isinstance(cell, np.integer | np.bool_ | np.float64):
        return cell.item()
    if are_vectors and isinstance(cell, list | tuple | np.ndarray):
        with suppress(ValueError):  # nested unevenly
            if (array := np.asarray(cell)).dtype.kind in "fiub":
                return array.tolist()
    return cell_text(cell)
