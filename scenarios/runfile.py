"""Run files: JSON that holds every run's scenario, edits and state, and the model to predict with."""

from __future__ import annotations

import hashlib
import json
import math
import os
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from ..engine import limits
from ..engine.arrays import Array
from ..engine.debugger.debugger import Breakpoint, Debugger
from ..engine.debugger.runs import Memo, Run
from ..engine.debugger.timeline import Edit
from ..engine.errors import UserError
from ..engine.features.template import Fitted
from ..engine.models.learner import State
from ..engine.models.neighbors import Neighbors
from ..engine.table import Table, cell_text
from ..engine.tasks import AnyTask
from .document import Document
from .problem import Problem, Workshop
from .supplies import Supplier
from .version import VERSION

FORMAT = 1


class Packed(Struct):
    """An array of little-endian float64, which JSON holds in base64."""

    shape: list[int]
    data: bytes

    @classmethod
    def of(cls, array: Array) -> Packed:
        return cls(list(array.shape), array.astype("<f8").tobytes())

    def unpack(self) -> Array:
        return np.frombuffer(self.data, "<f8").reshape(self.shape).astype(float)


class StoredRun(Struct):
    name: str
    note: str
    scenario: dict[str, Any]
    data_hash: str | None
    edits: list[Edit]
    step: int
    frontier: int
    state: Packed  # the weights, then the optimizer's memory
    # By step and split. They draw the curves, and a replay is checked against them.
    metrics: dict[int, dict[str, dict[str, float | None]]]

    def memo(self) -> Memo:
        records = {
            step: {
                split: {name: math.nan if x is None else x for name, x in found.items()}
                for split, found in record.items()
            }
            for step, record in self.metrics.items()
        }
        return Memo(
            tuple(self.edits), State(self.step, self.state.unpack()), self.frontier, records
        )


class RunFile(Struct):
    format: int
    versions: dict[str, str]
    folder: str  # which the scenarios' file names are relative to
    folder_from_here: str  # the same, relative to the run file, in case both have been moved
    runs: list[StoredRun]
    current: int
    breakpoints: dict[int, str]
    # With the current run's state, these make the model.
    task: AnyTask
    fitted: list[Fitted]
    lexicons: dict[str, dict[str, float]]
    stored: dict[str, Packed]  # the examples that nearest neighbours has stored
    table: dict[str, list[str]] | None  # rows that came through the Python API

    @property
    def run(self) -> StoredRun:
        return self.runs[self.current]

    def problem(self, stored: StoredRun, workshop: Workshop) -> Problem:
        document = Document(stored.name, stored.scenario, workshop.supplier.folder, stored.name)
        fitted = self.fitted if stored is self.run else None
        return Problem(document, workshop, fitted, stored.data_hash)

    def workshop(self, supplier: Supplier, path: Path) -> Workshop:
        nearby = (path.parent / self.folder_from_here).resolve()
        moved = (nearby / self.run.scenario.get("data", {}).get("file", "")).exists()
        supplier.folder = nearby if moved else Path(self.folder)
        supplier.lexicons |= self.lexicons
        return Workshop(supplier, None if self.table is None else Table(self.table))

    def debugger(self, workshop: Workshop) -> Debugger:
        runs = [Run(self.problem(run, workshop), run.note, run.memo()) for run in self.runs]
        debugger = Debugger(runs, self.current)
        debugger.breakpoints = [Breakpoint(n, text) for n, text in self.breakpoints.items()]
        debugger.switch(debugger.run)
        return debugger


def capture(debugger: Debugger, path: Path) -> RunFile:
    problem, dataset, learner = problem_of(debugger.run), debugger.dataset, debugger.learner
    supplier, table = problem.workshop.supplier, problem.workshop.table
    stored: dict[str, Array] = {}
    if isinstance(learner, Neighbors):
        rows = learner.stored(debugger.state)
        x = dataset.inputs.block(rows)
        stored = {"truth": dataset.truth[rows]} | (
            {"values": x.data, "features": x.indices, "starts": x.indptr}
            if dataset.inputs.sparse
            else {"values": x}
        )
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
        table=table and {n: list(map(cell_text, cells)) for n, cells in table.columns.items()},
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
    )


def problem_of(run: Run) -> Problem:
    assert isinstance(run.setup, Problem)
    return run.setup


def encode(file: RunFile) -> bytes:
    try:
        body = msgspec.json.encode(file)
    except UnicodeEncodeError:
        raise UserError(
            "This run holds text that is not valid Unicode, so it cannot be saved."
        ) from None
    checksum = _checksum(msgspec.json.decode(body))
    return b'%s,"checksum":"%s"}\n' % (body[:-1], checksum.encode())


def read(path: Path) -> RunFile:
    try:
        limits.require(path.stat().st_size, 4 * limits.FILE_BYTES, f"bytes in {path}", "")
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def decode(content: bytes, label: str) -> RunFile:
    cure = "Use another copy, or save the run again."
    try:
        values = msgspec.json.decode(content)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        raise UserError(f"{label} is cut short or damaged: it is not valid JSON. {cure}") from None
    written = values.get("format") if isinstance(values, dict) else None
    if type(written) is int and written > FORMAT:
        raise UserError(
            f"{label} is in format {written}, from a newer stepgrad; this one reads format "
            f"{FORMAT}. Upgrade stepgrad."
        )
    if written is None or "checksum" not in values:
        raise UserError(f"{label} is not a run file. `stepgrad train SOURCE --save` writes one.")
    if values.pop("checksum") != _checksum(values):
        raise UserError(f"{label} has been altered since it was saved: its checksum fails. {cure}")
    try:
        return msgspec.convert(values, RunFile, str_keys=True)
    except msgspec.ValidationError as error:
        raise UserError(f"{label} is damaged: {error}. {cure}") from None


def _checksum(values: dict[str, Any]) -> str:
    """Of the content, not the bytes, so that a change of line ends or indentation is harmless."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()
