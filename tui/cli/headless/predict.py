"""`stepgrad predict`: it prints each part of a file as soon as it has read it."""

from __future__ import annotations

import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import TextIO

from ....engine.data.table import Table
from ....engine.errors import UserError
from ....scenarios.data.reading.streaming import Unsettled
from ....scenarios.exports.predicting_parts import PartPredictor
from ....scenarios.files.access import STANDARD_INPUT
from ....scenarios.files.csv_output import write_csv
from ....scenarios.files.jsonl_output import write_jsonl
from ....scenarios.files.paths import located, replacing
from ....scenarios.files.writer import PREDICTIONS, Writer
from ....scenarios.predicting import load_model
from ... import collector
from ...source import Source
from ..telling import tell
from ..working import working

_AS_A_FILE = "Give the data as a file, and use --output: it can then be read again as a whole."


def predict(
    source: Source, file: str, probabilities: bool, format: str, output: str | None
) -> None:
    stdout, output = sys.stdout, None if output == "-" else output
    if output:
        Writer().check(located(output), PREDICTIONS)
    with working():
        collector.put_off()  # Rows are many objects with no cycles, and walking them takes time.
        model = load_model(source.name or "", source.functions(), source.changes())
        with _to_file(output) if output else _to_stdout(stdout) as out:

            def put(parts: Iterable[Table]) -> list[str]:
                predictor = PartPredictor(model, probabilities)
                for index, rows in enumerate(predictor.rows(parts)):
                    if format == "jsonl":
                        write_jsonl(rows, out.file)
                    else:
                        write_csv(islice(rows, 1 if index else 0, None), out.file)
                    out.file.flush()  # The next part may be a long time in coming down a pipe.
                return predictor.notes()

            try:
                notes = put(model.read_in_parts(file))
            except Unsettled as error:
                if file == STANDARD_INPUT or not located(file).is_file() or not out.take_back():
                    raise UserError(f"{error.message} {_AS_A_FILE}", place=error.place) from None
                notes = put([model.read(file)])
    for note in notes:
        tell(note)


class _Output:
    def __init__(self, file: TextIO) -> None:
        self.file = file
        self._was_empty = self._size() == 0

    def take_back(self) -> bool:
        """Empty it again, if it is a file on disk that holds only what was written here."""
        with suppress(OSError):
            self.file.flush()
            if self._was_empty and self._size() == self.file.tell():
                self.file.seek(0)
                self.file.truncate()
                return True
        return False

    def _size(self) -> int | None:
        with suppress(OSError, ValueError):
            status = os.fstat(self.file.fileno())
            return status.st_size if stat.S_ISREG(status.st_mode) else None
        return None


@contextmanager
def _to_file(name: str) -> Iterator[_Output]:
    with replacing(located(name)) as draft:
        text = io.TextIOWrapper(draft, "utf-8", "replace")
        try:
            yield _Output(text)
        finally:
            text.detach()


@contextmanager
def _to_stdout(stdout: TextIO) -> Iterator[_Output]:
    """After a fault, `> FILE` leaves an empty file, and not one that seems to be whole."""
    out = _Output(stdout)
    try:
        yield out
    except BaseException:
        out.take_back()
        raise
