"""Commands that set and remove breakpoints."""

from ...errors import UserError
from ...figures import counted
from ..breakpoints.conditions import FORMS, Condition, parse_condition
from ..breakpoints.search import Search
from ..debugger import Breakpoint, Debugger
from ..parsing.values import read_count
from ..quantities.lookup import quantity_names
from ..work import Work
from .command import Reply, command

# A new breakpoint's past hits are marked on the timeline only if finding them is quick. These are
# the most microseconds that the training and the checks may take.
MARK_TRAINING, MARK_CHECKS = 100_000, 3_000_000


@command("break [CONDITION]", lambda d: ["mistake", "example 1 flips", *quantity_names(d.run)])
def add_breakpoint(debugger: Debugger, argument: str) -> Work[Reply]:
    """Stop when a condition comes true. With no condition, list the breakpoints."""
    if not argument:
        listed = "; ".join(describe(debugger, known) for known in debugger.breakpoints)
        return Reply(listed or f"There are no breakpoints. Set one such as {FORMS}.")
    condition = parse_condition(debugger.run, argument)
    holds = (yield from condition.reading(debugger.state)) and condition.trigger == "becomes true"
    number = max((known.number for known in debugger.breakpoints), default=0) + 1
    breakpoint = Breakpoint(number, condition.text, condition)
    debugger.breakpoints.append(breakpoint)
    yield from _mark_past(debugger, breakpoint, condition)
    already = " It holds here already." if holds else ""
    return Reply(f"Breakpoint {describe(debugger, breakpoint)}.{already}")


@command("delete [N]", lambda debugger: [str(known.number) for known in debugger.breakpoints])
def delete(debugger: Debugger, argument: str) -> Reply:
    """Remove breakpoint N, or all of them."""
    number = None if argument in ("", "all") else read_count(argument)
    gone = [known for known in debugger.breakpoints if number in (None, known.number)]
    if not gone and number is not None:
        raise UserError(f"There is no breakpoint {number}. `break` lists them.")
    debugger.breakpoints = [known for known in debugger.breakpoints if known not in gone]
    return Reply(f"Removed {counted(len(gone), 'breakpoint')}.")


def describe(debugger: Debugger, breakpoint: Breakpoint) -> str:
    condition, ahead = breakpoint.condition, debugger.timeline.end - debugger.state.step
    often = condition.how_often(ahead) if condition else "which does not apply to this run"
    return f"{breakpoint.number}: {breakpoint.text}, {often}"


def _mark_past(debugger: Debugger, breakpoint: Breakpoint, condition: Condition) -> Work[None]:
    """Find where it fires in the part of the run seen so far, if that is quick."""
    timeline = debugger.timeline
    stop = timeline.frontier
    if stop * condition.cost < MARK_CHECKS and stop * timeline.learner.step_cost < MARK_TRAINING:
        state = yield from timeline.state_at(0)
        search = Search(timeline, state, [condition])
        while (yield from search.run_until(stop)):
            breakpoint.hits.add(state.step)
