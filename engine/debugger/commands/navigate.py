"""Commands that move through a run."""

from dataclasses import replace

from ...errors import UserError
from ...views.graph.graph import describe_substep
from ...views.layout import reveal
from ..breakpoints.search import last_firing
from ..debugger import SPEEDS, Debugger
from ..explain.stepping.substeps import substeps
from ..findings.examination import divergence_message
from ..parsing.values import read_count
from ..work import Work, part
from .command import Reply, Request, command


@command("play [N]")
def play(debugger: Debugger, argument: str) -> Work[Reply]:
    """Train at the chosen speed: for N updates, or to a breakpoint or the end."""
    timeline = debugger.timeline
    stop = timeline.step + read_count(argument) if argument else timeline.planned_end
    if timeline.step >= timeline.end:
        return Reply((yield from end_note(debugger)))
    return Reply(request=Request("play", str(stop)))


@command("pause")
def pause(debugger: Debugger, argument: str) -> None:
    """Stop training. So does any command that moves or edits."""


@command("speed faster|slower|full|N", lambda _: ["faster", "slower", "full"], passive=True)
def speed(debugger: Debugger, argument: str) -> None:
    """Choose how many updates `play` makes in a second."""
    now = debugger.speed or float("inf")
    if argument == "faster":
        chosen = next((speed for speed in SPEEDS if speed > now), 0)
    elif argument == "slower":
        chosen = max((speed for speed in SPEEDS if 0 < speed < now), default=1)
    else:
        chosen = 0 if argument == "full" else max(read_count(argument), 1)
    debugger.show(speed=chosen)


@command("next [N]")
def next_update(debugger: Debugger, argument: str) -> Work[Reply]:
    """Make one update, or N."""
    return _go(debugger, debugger.state.step + read_count(argument))


@command("back [N]")
def back(debugger: Debugger, argument: str) -> Work[Reply]:
    """Undo one update, or N."""
    return _go(debugger, debugger.state.step - read_count(argument))


@command("epoch [N]")
def epoch(debugger: Debugger, argument: str) -> Work[Reply]:
    """Go forward to the end of this epoch, or of the Nth."""
    size, step = debugger.learner.batches.per_epoch, debugger.state.step
    return _go(debugger, max(step, (step // size + read_count(argument)) * size))


@command("reverse-epoch [N]")
def reverse_epoch(debugger: Debugger, argument: str) -> Work[Reply]:
    """Go back to the start of this epoch, or of the Nth before."""
    size, step = debugger.learner.batches.per_epoch, debugger.state.step
    return _go(debugger, min(step, (-(-step // size) - read_count(argument)) * size))


@command("goto N|start|end|best", lambda _: ["start", "end", "best"])
def goto(debugger: Debugger, argument: str) -> Work[Reply]:
    """Go to any step, past or future. `best` is the best validation epoch so far."""
    timeline = debugger.timeline
    if argument == "best":
        yield from timeline.measure_again(timeline.history.lacking_monitor())
    named = {"start": 0, "end": timeline.end, "best": timeline.history.best()}
    step = named[argument] if argument in named else read_count(argument)
    if step is None:
        raise UserError("There is no best step yet: that takes validation rows, and an epoch.")
    return (yield from _go(debugger, step))


@command("step [N]")
def step_in(debugger: Debugger, argument: str) -> Work[Reply]:
    """Step into the update: one node forward, one edge backward, then the new weights."""
    return _walk_substeps(debugger, read_count(argument))


@command("reverse-step [N]")
def reverse_step(debugger: Debugger, argument: str) -> Work[Reply]:
    """Go back one node or edge."""
    return _walk_substeps(debugger, -read_count(argument))


@command("continue")
def run_on(debugger: Debugger, argument: str) -> Work[Reply]:
    """Train at full speed, to a breakpoint or the end."""
    before = debugger.state.step
    hit = yield from debugger.move(debugger.run_to(debugger.timeline.end))
    stuck = debugger.state.step == before or debugger.timeline.divergence
    return Reply(hit or ((yield from end_note(debugger)) if stuck else ""))


@command("reverse-continue")
def run_back(debugger: Debugger, argument: str) -> Work[Reply]:
    """Run backward, to a breakpoint or the start."""
    timeline, target, found = debugger.timeline, 0, None
    for breakpoint in debugger.breakpoints:
        if breakpoint.condition:
            step = yield from last_firing(timeline, breakpoint.condition, target)
            if step is not None:
                target, found = step, breakpoint
    gaps = [debugger.report_gaps(known, timeline.step - target) for known in debugger.breakpoints]
    yield from debugger.move(part(timeline.seek(target), 1, 0))
    if not debugger.breakpoints:
        return Reply()
    if found and found.condition:
        yield from part(found.condition.reading(debugger.state), 1, 0)
    said = debugger.report_hit(found) if found else "No breakpoint fires before this."
    return Reply(" ".join(filter(None, [said, *gaps])))


def end_note(debugger: Debugger) -> Work[str]:
    timeline = debugger.timeline
    if timeline.divergence:
        return (yield from part(divergence_message(debugger.run), 1, 0))
    more = f" `set train.epochs {2 * timeline.epochs or 1}` makes it longer."
    can_grow = "train.epochs" in debugger.learner.keys and debugger.run.setup.allows("train.epochs")
    return f"The run ends at step {timeline.end}.{more if can_grow else ''}"


def _go(debugger: Debugger, step: int) -> Work[Reply]:
    at_start = debugger.state.step == 0
    yield from debugger.move(debugger.timeline.seek(step))
    if step > debugger.timeline.end:
        return Reply((yield from end_note(debugger)))
    return Reply("This is the start of the run." if at_start and step < 0 else "")


def _walk_substeps(debugger: Debugger, count: int) -> Work[Reply]:
    timeline, each = debugger.timeline, len(substeps(debugger.tracer))
    # Substeps are numbered from 0 through the whole run, so that moving is a sum. A cursor that is
    # between two updates lies in the gap between two substeps, and a move of 1 reaches either.
    here = timeline.step * each + debugger.substep - 1
    if count < 0 and not debugger.substep:
        here += 1
    step, substep = divmod(here + count, each)
    reply = Reply()
    if count and step != timeline.step:
        reply = yield from _go(debugger, step)
    if step == timeline.step:
        debugger.substep = substep + 1
    else:  # The move was cut short by the start or the end of the run.
        debugger.substep = each if step > timeline.step else 0
    debugger.show(tried=None)
    reveal(debugger, "graph")
    return replace(reply, output=lambda: reply.message or describe_substep(debugger))
