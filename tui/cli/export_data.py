"""`stepgrad export --data`: a run's table with its edits applied."""

import sys
from pathlib import Path

from ...scenarios.data_export import edited_data, guard_notes
from ...scenarios.files.csv_output import write_csv
from ...scenarios.runs import runfile
from ..source import Source
from .headless import working
from .telling import ask, tell


def export_data(source: Source, part: str | None) -> None:
    """The table goes to stdout, and so what is said of it goes to stderr."""
    if not runfile.is_run_file(path := Path(source.name or "")):
        runfile.read(path)  # This raises an error that says what is wrong with the file.
    with working() as progress:
        data = edited_data(source.load(progress, ask).problem, part)
    guarded = write_csv(data.rows(), sys.stdout)
    cure = "The command `export FILE.jsonl` keeps them as they are."
    for note in (f"Exported {data.summary}.", *data.notes, *guard_notes(guarded, cure)):
        tell(note)
