"""The commands behind the playground's controls."""

from ...errors import UserError
from ...views.layout import panes
from ..debugger import Debugger
from ..playground.controls import named, tweaked
from ..playground.scratch import ScratchRun, is_scratch, restart
from .command import Reply, command


def _choices(debugger: Debugger) -> list[str]:
    controls = named(debugger).values() if "playground" in panes(debugger) else []
    names = [control for control in controls if isinstance(control.value, str)]
    return [control.name for control in controls] + [
        f"{control.name} {step}" for control in names for step in control.steps
    ]


@command("tweak CONTROL [VALUE|+|-]", _choices)
def tweak(debugger: Debugger, argument: str) -> Reply:
    """Change a control of the playground, and start its run again: `tweak data spiral`."""
    if "playground" not in panes(debugger):
        raise UserError(
            "The playground needs a model that reads two columns of numbers. "
            "`load playground` starts one, and `set` changes this one."
        )
    name, word = (*argument.split(None, 1), "")[:2]
    if isinstance(outcome := tweaked(debugger, name, word), str):
        return Reply(outcome, plays=debugger.state.step < debugger.timeline.end)
    run = restart(debugger, outcome)
    return Reply(f"Run {debugger.current + 1}: {run.summary}.", plays=True)


@command("keep", passive=True)
def keep(debugger: Debugger, argument: str) -> Reply:
    """Keep the playground's run in the list of runs, so that the next change starts another."""
    run, number = debugger.run, debugger.current + 1
    if not (isinstance(run, ScratchRun) and is_scratch(debugger)):
        return Reply(f"Run {number} is kept already.")
    run.keep()
    return Reply(
        f"Run {number} is kept. The next change starts run {number + 1}; `6` compares them."
    )
