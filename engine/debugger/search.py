"""Finds where conditions fire, ahead of a state or behind it."""

from collections.abc import Sequence
from typing import Any

from ..models.learner import State
from .conditions import Condition
from .timeline import Timeline
from .work import Work, part


def run_until(
    timeline: Timeline, state: State, stop: int, conditions: Sequence[Condition]
) -> Work[list[Condition]]:
    """Run a state forward to `stop`, or to the first step at which conditions fire; give those."""
    origin, stop = state.step, min(stop, timeline.end)
    readings = [condition.read(state) for condition in conditions]
    while state.step < min(stop, timeline.end):
        step = state.step
        pause = min([stop, *(step + c.every - step % c.every for c in conditions)])
        total = stop - origin
        yield from part(
            timeline.walk(state, pause), (step - origin) / total, (pause - step) / total
        )
        fired: list[Condition] = []
        for place, condition in enumerate(conditions):
            if state.step > step and (state.step % condition.every == 0 or state.step == stop):
                before, readings[place] = readings[place], condition.read(state)
                if condition.fires(before, readings[place]):
                    fired.append(condition)
        if fired:
            return fired
    return []


def last_firing(timeline: Timeline, condition: Condition, floor: int) -> Work[int | None]:
    """The latest step before the cursor, and not before `floor`, at which a condition fires.

    Training only runs forward, so ever longer stretches behind the cursor are replayed in turn.
    """
    every, cursor = condition.every, timeline.step
    later = condition.read(timeline.state)
    top, size = (cursor - 1) // every, 32  # these count checks, not steps
    while top * every >= floor:
        low = max(0, top - size)
        state = yield from part(timeline.state_at(low * every), 1 - top * every / cursor, 0)
        readings: list[Any] = [None, condition.read(state)]
        for check in range(low + 1, top + 1):
            done = 1 - (top - check + low) * every / cursor
            yield from part(timeline.walk(state, check * every), done, 0)
            readings.append(condition.read(state))
        # The stretch's first check is left to the next stretch, which has the one before it.
        rest = low if low > 0 else -1
        for check in range(top, rest, -1):
            before, now = readings[check - low], readings[check - low + 1]
            if condition.fires_in_reverse(before, now, later):
                return check * every if check * every >= floor else None
            later = now
        top, size = rest, min(size * 2, 8192)
    return None
