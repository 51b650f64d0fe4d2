"""`stepgrad suspects`: the training and validation rows as CSV, the most doubtful first."""

import sys

from ....engine.debugger.commands.suspects import leak_warning
from ....engine.debugger.work import finish
from ....scenarios.exports.suspects import suspect_rows
from ....scenarios.files.csv_output import write_csv
from ...source import Source
from ..telling import ask, tell
from ..working import working


def print_suspects(source: Source) -> None:
    with working() as progress:
        trainer = source.load(progress, ask)
        suspects = trainer.suspects()
        warning = finish(leak_warning(trainer.debugger, "stepgrad doctor"))
    for note in filter(None, (trainer.notice, warning)):
        tell(note)
    write_csv(suspect_rows(trainer.debugger.dataset, suspects), sys.stdout)
