"""`stepgrad grade`: a line of CSV for each hand-in."""

import sys
from collections.abc import Sequence

from ....scenarios.files.csv_output import write_csv
from ....scenarios.marking.grading import Mark, grade
from ...source import Source
from ..telling import ask
from ..working import prefer_forks, working


def print_marks(
    homework: Source, runs: Sequence[str], jobs: int | None, test_file: str | None = None
) -> None:
    with working() as progress:
        prefer_forks()
        marks = grade(
            str(homework.name),
            runs,
            test_file=test_file,
            templates=homework.functions(),
            jobs=jobs,
            progress=progress,
            allow=homework.allow,
            ask=ask,
        )
    write_csv([Mark._fields, *marks], sys.stdout)
