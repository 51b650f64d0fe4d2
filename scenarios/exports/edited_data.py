"""The user's table with a run's edits applied, to take away as a corrected file."""

import io
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from ...engine.arrays import Rows
from ...engine.data.columns import as_texts
from ...engine.errors import UserError
from ...engine.figures import counted
from ..files.access import named_files, real
from ..files.csv_output import write_csv
from ..files.paths import located
from ..files.writer import Kind, Writer
from ..problem import Problem

# People edit data by hand, so only the very bytes that a writer left there are safe to replace.
TABLE = Kind("the table that was just exported", lambda path: False)
ENDINGS = (".csv", ".jsonl")
PARTS = ("validation", "test")  # These rows may have a file of their own.


@dataclass(frozen=True)
class EditedData:
    columns: dict[str, list[str]]
    summary: str  # such as "98 rows (3 rows relabelled, 2 dropped)"
    notes: list[str]

    def rows(self) -> Iterator[Sequence[str]]:
        yield list(self.columns)
        yield from zip(*self.columns.values(), strict=True)


def edited_data(problem: Problem, part: str | None = None) -> EditedData:
    """Every row and column of the source, used or not. `part` asks for one of the other files."""
    dataset = problem.learner.dataset
    if not dataset.task.has_examples:
        raise UserError("A [graph] has no data to export.")
    if dataset.task.ranks:
        raise UserError("A chat's messages refer to each other, so they cannot be exported.")
    if dataset.task.per_token:
        raise UserError("A text is no table to export. `export --predictions` lists its rows.")
    files, raw_data = _rows_by_file(problem), problem.examples.raw_data
    if part not in files:
        raise UserError(f"The {part} rows have no file of their own. They go with the others.")
    rows = files[part][~np.isin(files[part], list(dataset.edits.drop))]
    columns = {name: dataset.table.texts(name) for name in dataset.table.columns}
    if part is None:
        columns = _with_unread_columns(problem, columns)
    else:
        own = raw_data.parts[list(files).index(part) - 1]
        columns = {name: texts for name, texts in columns.items() if own.has(name)}
        before = [""] * int(files[part][0])
        columns |= {n: before + own.texts(n) for n in own.columns if not dataset.table.has(n)}
    edits = dataset.edits.summary(len(dataset.original.table), set(files[part].tolist()))
    notes = [
        f"The {name} file has edits too, which `export {name}` writes (--part {name} in a shell)."
        for name in PARTS
        if part is None and name in files and dataset.edited_in(name)
    ]
    # A leaking column is cured by a setting, which a run on the new file would not have.
    if ignored := [name for name in problem.written.data.ignore if dataset.table.has(name)]:
        names = ", ".join(ignored[:5]) + (", ..." if ignored[5:] else "")
        notes.append(f"It still has the columns that data.ignore leaves out: {names}.")
    listed = rows.tolist()
    return EditedData(
        {name: [texts[row] for row in listed] for name, texts in columns.items()},
        f"{counted(len(rows), 'row')} ({edits or 'no edits'})",
        notes,
    )


def _rows_by_file(problem: Problem) -> dict[str | None, Rows]:
    """The files are kept apart, since a table of them all would train on its own test rows."""
    raw_data, data = problem.examples.raw_data, problem.scenario.data
    others = {name: raw_data.splits[name] for name in PARTS if getattr(data, f"{name}_file")}
    own = np.arange(len(problem.learner.dataset.table))
    for rows in others.values():
        own = np.setdiff1d(own, rows, assume_unique=True)
    return {None: own, **others}


def _with_unread_columns(problem: Problem, columns: dict[str, list[str]]) -> dict[str, list[str]]:
    """Reading leaves out row names, and spreads a list over several columns. This undoes both."""
    dataset, raw_data = problem.learner.dataset, problem.examples.raw_data
    data = replace(problem.scenario.data, raw=True, validation_file=None, test_file=None)
    written = None
    if not (data.generator or data.dataset):
        with suppress(UserError):  # The edits must not be lost because the file has since gone.
            written = problem.data_cache.raw_data(data).table
    if written is None or len(written) != raw_data.own_rows or not written.has(dataset.target):
        return columns
    if not (unread := [name for name in written.columns if name not in columns]):
        return columns
    shared = [name for name in written.columns if name in columns and name != dataset.target]
    for name in shared:
        pairs = zip(written.texts(name), as_texts(raw_data.table.column(name)), strict=False)
        if any(cell and cell != read for cell, read in pairs):  # It has changed since it was read.
            return columns
    spread = [name for name in columns if name not in written.columns]
    edited = {
        name for cells in (*dataset.edits.move.values(), *dataset.edits.add) for name in cells
    }
    if edited.intersection(spread):  # The new values are in those columns, and not in the lists.
        return columns
    blanks = [""] * (len(dataset.table) - raw_data.own_rows)
    whole = {name: written.texts(name) + blanks for name in unread}
    return {name: (columns | whole)[name] for name in written.columns}


def usual_name(problem: Problem, part: str | None = None) -> str:
    return f"{problem.name}{f'-{part}' if part else ''}-edited.csv"


def export_as_typed(problem: Problem, writer: Writer, argument: str, replace: bool = False) -> str:
    """Carry out `export [validation|test] [FILE]`."""
    word, _, rest = argument.partition(" ")
    part, name = (word, rest) if word in PARTS else (None, argument)
    path = located(name.strip().strip("\"'") or usual_name(problem, part))
    return write_data(problem, writer, path, part, replace)


def write_data(
    problem: Problem, writer: Writer, path: Path, part: str | None = None, replace: bool = False
) -> str:
    """Write the edited table, and say what was written. It never takes the place of a source."""
    if path.suffix.lower() not in ENDINGS:
        raise UserError(f"The data is written as CSV or JSON Lines. End {path} in .csv or .jsonl.")
    resources = problem.data_cache.resources
    named = [located(name, resources.folder) for name in named_files(problem.document.values)]
    for source in filter(os.path.exists, (*named, *resources.access.read)):
        is_inside = real(path).is_relative_to(real(source))
        if is_inside or (os.path.exists(path) and os.path.samefile(path, source)):
            raise UserError(
                f"The data was read from {source.name}, which is never changed. Choose another "
                f"name, such as {usual_name(problem, part)}."
            )
    data, text = edited_data(problem, part), io.StringIO()
    notes = list(data.notes)
    if path.suffix.lower() == ".jsonl":
        for row in zip(*data.columns.values(), strict=True):
            print(
                json.dumps(dict(zip(data.columns, row, strict=True)), ensure_ascii=False), file=text
            )
    else:
        guarded = write_csv(data.rows(), text)
        notes += guard_notes(guarded, "A name that ends in .jsonl keeps them as they are.")
    content = text.getvalue().encode("utf-8", "backslashreplace")
    writer.write(path, TABLE, content, private=True, replace=replace)
    return " ".join([f"Wrote {path}: {data.summary}.", *notes])


def guard_notes(count: int, cure: str) -> list[str]:
    """Spreadsheets are kept safe at the price of changing some cells, which the user must know."""
    said = f"{counted(count, 'cell')} that a spreadsheet might run as a formula got a ' in front."
    return [f"{said} {cure}"] if count else []
