"""Commands that set and remove breakpoints."""

from ...errors import UserError
from ..conditions import FORMS, Condition, parse_condition
from ..debugger import Breakpoint, Debugger
from ..quantities import quantity_names
from ..search import run_until
from ..typed import read_count
from ..work import Work
from .asking import with_split
from .command import Reply, command

MARKED = 3000  # the most checks that are made just to mark a new breakpoint on the timeline


@command("break [CONDITION]", lambda d: ["mistake", "example 1 flips", *quantity_names(d.run)])
def add_breakpoint(debugger: Debugger, argument: str) -> Work[Reply]:
    """Stop when a condition comes true. With no condition, list the breakpoints."""
    if not argument:
        listed = "; ".join(map(describe, debugger.breakpoints))
        return Reply(listed or f"There are no breakpoints. Set one such as {FORMS}.")
    condition = parse_condition(debugger.run, with_split(debugger, argument))
    holds = condition.read(debugger.state) and condition.trigger == "becomes true"
    number = max((known.number for known in debugger.breakpoints), default=0) + 1
    breakpoint = Breakpoint(number, condition.text, condition)
    debugger.breakpoints.append(breakpoint)
    yield from _mark_past(debugger, breakpoint, condition)
    already = " It holds here already." if holds else ""
    return Reply(f"Breakpoint {describe(breakpoint)}.{already}")


@command("delete [N]", lambda debugger: [str(known.number) for known in debugger.breakpoints])
def delete(debugger: Debugger, argument: str) -> Reply:
    """Remove breakpoint N, or all of them."""
    number = None if argument in ("", "all") else read_count(argument)
    gone = [known for known in debugger.breakpoints if number in (None, known.number)]
    if not gone and number is not None:
        raise UserError(f"There is no breakpoint {number}. `break` lists them.")
    debugger.breakpoints = [known for known in debugger.breakpoints if known not in gone]
    return Reply(f"Removed {len(gone)} breakpoint{'s' * (len(gone) != 1)}.")


def describe(breakpoint: Breakpoint) -> str:
    condition = breakpoint.condition
    often = condition.how_often if condition else "which does not apply to this run"
    return f"{breakpoint.number}: {breakpoint.text}, {often}"


def _mark_past(debugger: Debugger, breakpoint: Breakpoint, condition: Condition) -> Work[None]:
    """Find where it fires in the part of the run seen so far, if that is quick."""
    timeline = debugger.timeline
    stop = timeline.frontier
    if stop <= MARKED * condition.every and stop * timeline.learner.step_cost < 100_000:
        state = yield from timeline.state_at(0)
        while (yield from run_until(timeline, state, stop, [condition])):
            breakpoint.hits.add(state.step)
