"""`stepgrad replay --check`: whether a run or a script comes out as it should."""

from __future__ import annotations

from ....scenarios.runs import runfile
from ....scenarios.runs.replay import check_run, check_scenario
from ...source import Source
from ..summaries import files_read
from ..telling import ask, tell
from ..working import say, working


def check_replay(source: Source) -> int:
    with working() as progress:
        trainer = source.load(progress, ask)
        saved = runfile.is_run_file(source.name) and not trainer.notice
        verdict = check_run(trainer.debugger.run) if saved else check_scenario(trainer.debugger)
    lines = filter(None, [trainer.notice, *verdict.lines])
    if read := files_read(trainer.access.names()):
        tell(read, prefix="")
    say("\n".join(f"{trainer.problem.name}: {line}" for line in lines))
    return 0 if verdict.passed else 1
