"""Run files: JSON with every run's scenario, edits and state, and the model to predict with."""

from __future__ import annotations

import hashlib
import json
import math
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from ...engine import limits
from ...engine.data.tasks import AnyTask
from ...engine.debugger.debugger import Breakpoint, Debugger
from ...engine.debugger.explain.rows.review import Review
from ...engine.debugger.runs import Memo, Run
from ...engine.debugger.timeline.divergence import Divergence
from ...engine.debugger.timeline.edits import Edit
from ...engine.debugger.timeline.history import Record, with_worst_batches
from ...engine.errors import UserError
from ...engine.features.template import Fitted
from ...engine.models.state import State
from ..data.data_cache import DataCache
from ..data.given import Form, GivenTable
from ..files.access import FILE_KEYS, STANDARD_INPUT, real
from ..files.paths import located
from ..files.writer import starts_as_run
from ..format.document import Document
from ..format.migrations import RUN_FORMAT, migrate
from ..problem import Problem
from ..resources.loader import ResourceLoader
from .packed import Packed
from .saved_problem import SavedProblem

StoredRecord = dict[str, dict[str, float | None]]  # JSON has null for what is not finite


class StoredRun(Struct):
    name: str
    note: str
    scenario: dict[str, Any]
    data_hash: str | None
    edits: list[Edit]
    step: int
    frontier: int
    state: Packed  # the weights, then the optimizer's memory unless a replay is to make that
    # By step and split. They draw the curves, and a replay is checked against them.
    metrics: dict[int, StoredRecord]
    divergence: Divergence | None = None
    custom_sum: float | None = None  # tells whether custom templates still give the same values
    worst_batches: dict[int, float] = {}  # each stretch's highest batch loss, by its step
    curve_rows: int | None = None  # the size of the sample behind `metrics`; unknown in format 1

    def memo(self) -> Memo:
        records = {step: _record(stored) for step, stored in self.metrics.items()}
        state = State(self.step, self.state.unpack())
        return Memo(
            tuple(self.edits), state, self.frontier, records, self.divergence, self.worst_batches
        )

    def problem(self, data_cache: DataCache, fitted: list[Fitted] | None = None) -> SavedProblem:
        document = Document(self.name, self.scenario, data_cache.resources.folder, self.name)
        return SavedProblem(
            document, data_cache, fitted, self.data_hash, self.custom_sum, self.curve_rows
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
    table: dict[str, list[Any]] | None  # rows that came through the Python API
    metrics: StoredRecord  # at the current run's step, which may lie between its records
    columns: list[str] = []  # those that are read, in the data's order, which typed input follows
    view: Literal["overview", "runs", "playground"] = "overview"  # a sweep opens on its runs
    functions: dict[str, str] = {}  # a hash of the code of each custom template and plugin op
    seals: list[str] = []  # for the files that its author could read; see `consent`
    form: Form = Form()  # how wide an array to predict for must be, and the labels' type
    reviews: dict[str, Review] = {}  # the decisions about suspect rows
    average_row: Packed | None = None  # the features' means, which `explain` compares a row with

    def __post_init__(self) -> None:
        if not 0 <= self.current < len(self.runs):
            raise ValueError("the current run is not among its runs")

    @property
    def run(self) -> StoredRun:
        return self.runs[self.current]

    def problem(self, stored: StoredRun, data_cache: DataCache) -> SavedProblem:
        return stored.problem(data_cache, self.fitted if stored is self.run else None)

    def data_cache(self, resources: ResourceLoader, path: Path) -> DataCache:
        """Look for data relative to the run file, then where it was, then beside the run file."""
        resources.access.opened(path, self.seals, sealed_text(self.runs))
        folders = [real(path.parent / self.folder_from_here), Path(self.folder)]
        name = self.run.scenario.get("data", {}).get("file", "")
        resources.folder = next((f for f in folders if os.path.exists(f / name)), folders[0])
        resources.lexicons |= self.lexicons
        for data in (run.scenario.get("data", {}) for run in self.runs):
            for key in data.keys() & FILE_KEYS:
                beside = path.absolute().parent / Path(data[key]).name
                found = os.path.exists(located(data[key], resources.folder))
                if os.path.exists(beside) and not found and data[key] != STANDARD_INPUT:
                    data[key] = str(beside)
        table = None if self.table is None else GivenTable(self.table, self.form)
        return DataCache(resources, table)

    def open_runs(self, data_cache: DataCache) -> list[Run]:
        return [Run(self.problem(run, data_cache), run.note, run.memo()) for run in self.runs]

    def resume(self, runs: list[Run], current: int) -> Debugger:
        """A debugger of these runs, with the saved breakpoints."""
        debugger = Debugger(runs, current)
        debugger.breakpoints = [Breakpoint(n, text) for n, text in self.breakpoints.items()]
        debugger.reviews = self.reviews
        debugger.switch(debugger.run)
        debugger.show(view=self.view)
        return debugger

    def records(self) -> dict[int, Record]:
        """The current run's metrics, as far as its step."""
        stored = self.run.metrics | {self.run.step: self.metrics}
        records = {step: _record(stored[step]) for step in sorted(stored) if step <= self.run.step}
        return with_worst_batches(records, self.run.worst_batches)


def _record(stored: StoredRecord) -> Record:
    return {
        split: {name: math.nan if value is None else value for name, value in found.items()}
        for split, found in stored.items()
    }


def sealed_text(runs: list[StoredRun]) -> bytes:
    """A seal holds for these scenarios alone, so it is of no use in a file that reads more."""
    return msgspec.json.encode([run.scenario for run in runs])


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


def is_run_file(source: object) -> bool:
    """Judge by the name, and then by how the file starts, since `--save` takes any name."""
    if not isinstance(source, str | Path):
        return False
    if str(source).endswith(".run.json"):
        return True
    return os.path.isfile(source) and os.access(source, os.R_OK) and starts_as_run(Path(source))


def read(path: Path) -> RunFile:
    cure = "`stepgrad train SOURCE --save RUN` writes a run file."
    try:
        limits.require(path.stat().st_size, 4 * limits.FILE_BYTES, f"bytes in {path}", cure)
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. {cure}") from None


def decode(content: bytes, label: str) -> RunFile:
    cure = "Use another copy, or save the run again."
    other = f"{label} is not a run file. `stepgrad train SOURCE --save RUN` writes one."
    if content[:100].lstrip()[:1] not in (b"{", b""):
        raise UserError(other)
    try:
        values = msgspec.json.decode(content)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        raise UserError(f"{label} is cut short or damaged: it is not valid JSON. {cure}") from None
    written = values.get("format")
    if type(written) is int and written > RUN_FORMAT:
        raise UserError(
            f"{label} is in format {written}, from a newer stepgrad; this one reads format "
            f"{RUN_FORMAT}. Upgrade stepgrad."
        )
    if written is None or "checksum" not in values:
        raise UserError(other)
    if values.pop("checksum") != _checksum(values):
        raise UserError(f"{label} has been altered since it was saved: its checksum fails. {cure}")
    try:
        return msgspec.convert(migrate(values), RunFile, str_keys=True)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UserError(f"{label} is damaged: {error}. {cure}") from None


def _checksum(values: dict[str, Any]) -> str:
    """Hash the content and not the bytes, so that new line ends or indentation do no harm."""
    if values["format"] != 1:
        # MessagePack is ten times as quick, but has no room for an integer of over 64 bits.
        with suppress(OverflowError):
            return hashlib.sha256(msgspec.msgpack.encode(values, order="sorted")).hexdigest()
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()
