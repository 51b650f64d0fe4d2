"""Predicts for a file a part at a time, and gathers the parts' notes into those of the whole."""

import re
from collections.abc import Iterable, Iterator

from ...engine.data.table import Table
from ...engine.errors import UserError
from ...engine.features.surprises import Tally
from ..data.reading.streaming import Unsettled
from ..predicting import Predictor
from .exporting import Row, answer_columns, predicted_rows

_DETAILS = re.compile(r"'.*?'|\".*?\"|[\d,.]+|s\b")  # Notes that differ only in these are alike.
_CHOICES = [("mark", "decimal mark", "data.decimal"), ("order", "order of dates", "data.dates")]


class PartPredictor:
    def __init__(self, model: Predictor, probabilities: bool) -> None:
        self._model, self._probabilities = model, probabilities
        self._tally, self._rows = Tally(), 0
        self._choices: dict[tuple[str, str], str] = {}
        self._notes: list[str] = []
        # For each kind of note: the index and words of the first, and the rows that it is about.
        self._kinds: dict[str, tuple[int, str, str]] = {}

    def rows(self, parts: Iterable[Table]) -> Iterator[Iterator[Row]]:
        """For each part, the columns' names and then its rows with their answers."""
        model, parts = self._model, iter(parts)
        for part in parts:
            table = model.new_rows(part)
            try:
                found = model.predict_table(table, self._tally)
            except UserError as error:
                # The cells of another part may settle a choice that this part leaves in doubt.
                in_doubt = any(f"--set {cure}=" in error.message for *_, cure in _CHOICES)
                if in_doubt and (self._rows or next(parts, None) is not None):
                    raise Unsettled(error.message, error.key, error.place) from None
                raise
            self._require_alike(table)
            rows = predicted_rows(part, answer_columns(model.learner, found, self._probabilities))
            self._take_notes(part, found.notes)
            self._rows += len(part)
            yield rows

    def notes(self) -> list[str]:
        return [*self._notes, *self._tally.notes()]

    def _take_notes(self, part: Table, notes: list[str]) -> None:
        """Of the notes that come up in part after part, only the first is kept."""
        earlier = dict(self._kinds)
        for note in notes:
            if (kind := _DETAILS.sub("", note)) not in earlier:
                rows = f"rows {self._rows + 1:,} to {self._rows + len(part):,}"
                self._kinds.setdefault(kind, (len(self._notes), note, rows))
                self._notes.append(note)
                continue
            index, first, rows = earlier[kind]
            if note != first or note not in part.notes:  # It may count rows, as others do not.
                self._notes[index] = f"{first} That is in {rows}, and later rows have more."

    def _require_alike(self, table: Table) -> None:
        """A part may lack the cells that proved a column's decimal mark or its order of dates."""
        for name, now in self._model.learner.dataset.pipeline.formats(table):
            for key, what, cure in _CHOICES:
                choice = getattr(now, key)
                if choice and self._choices.setdefault((name, key), choice) != choice:
                    raise Unsettled(
                        f"from here on, column {name!r} seems to have another {what} than above. "
                        f"If it does not, name that with --set {cure}.",
                        place=table.where(0),
                    )
