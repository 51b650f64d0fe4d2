"""`stepgrad export`: a saved run's weights, metrics, predictions or data."""

from __future__ import annotations

import sys
from pathlib import Path

from ....engine.debugger.timeline.history import Record
from ....engine.errors import UserError
from ....scenarios.exports import exporting
from ....scenarios.exports.edited_data import edited_data, guard_notes
from ....scenarios.files.csv_output import write_csv
from ....scenarios.files.paths import located
from ....scenarios.files.writer import WEIGHTS, Writer
from ....scenarios.predicting import Predictor, load_model
from ....scenarios.reports.evaluation import records_at_threshold
from ....scenarios.resources.loader import Progress
from ....scenarios.runs import runfile
from ....scenarios.trainer import Trainer
from ...source import Source
from ..telling import ask, tell
from ..working import working


def export(
    source: Source, metrics: bool, predictions: bool, probabilities: bool, npz: str | None
) -> None:
    path = Path(source.name or "")
    if source.settings and not predictions:
        raise UserError("--set says where the training data is, for --predictions or --data.")
    if npz:
        Writer().check(located(npz), WEIGHTS)
    with working() as progress:
        if metrics:
            rows = exporting.metric_rows(_records(source, runfile.read(path), progress))
        elif predictions:
            trainer = _reopened(source, progress)
            if trainer.notice:
                raise UserError("With that --set, the saved weights do not fit. Leave it out.")
            rows = exporting.example_rows(trainer.predictor(), probabilities)
        else:
            model = load_model(path, source.functions())
            if npz:
                return _write_npz(model, npz)
            rows = exporting.weight_rows(model.learner, model.state)
    write_csv(rows, sys.stdout)


def export_data(source: Source, part: str | None) -> None:
    """The table goes to stdout, and so what is said of it goes to stderr."""
    with working() as progress:
        data = edited_data(_reopened(source, progress).problem, part)
    guarded = write_csv(data.rows(), sys.stdout)
    cure = "The command `export FILE.jsonl` keeps them as they are."
    for note in (f"Exported {data.summary}.", *data.notes, *guard_notes(guarded, cure)):
        tell(note)


def _reopened(source: Source, progress: Progress | None) -> Trainer:
    if not runfile.is_run_file(path := Path(source.name or "")):
        runfile.read(path)  # This raises an error that says what is wrong with the file.
    return source.load(progress, ask)


def _records(
    source: Source, saved: runfile.RunFile, progress: Progress | None
) -> dict[int, Record]:
    if saved.run.scenario.get("model", {}).get("threshold") is not None:
        try:
            return records_at_threshold(source.load(progress, ask).debugger.timeline)
        except UserError as error:
            tell(f"These metrics ignore model.threshold, since that takes a replay: {error}")
    return saved.records()


def _write_npz(model: Predictor, name: str) -> None:
    from ....scenarios.exports.npz import npz_bytes, npz_notes

    Writer().write(located(name), WEIGHTS, npz_bytes(model.learner, model.state))
    for note in npz_notes(model.learner):
        tell(note)
