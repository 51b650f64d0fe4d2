"""Finds the very update at which a condition fires, ahead of a state or behind it.

A condition is checked after every update for as long as that is affordable. Beyond that it is
sampled, and the stretch between two samples that differ is replayed and searched more finely.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ...models.state import State
from ..quantities.quantity import prepare
from ..timeline.timeline import Timeline
from ..work import Work, part
from .conditions import Condition

SPLITS = 8  # A stretch that is too long to check at every update is cut into this many parts.


class Reading(NamedTuple):
    step: int
    value: Any


class Search:
    """Runs a state forward in place. It can be interrupted at any point, and carried on later."""

    def __init__(self, timeline: Timeline, state: State, conditions: Sequence[Condition]) -> None:
        self._timeline, self._state = timeline, state
        self.origin = self._reached = state.step
        self._conditions = list(conditions)
        self._latest: dict[Condition, Reading] = {}

    def continues(self, timeline: Timeline, conditions: Sequence[Condition]) -> bool:
        """Whether the cursor is where this search left it, with the same conditions."""
        unmoved = timeline.state is self._state and timeline.step == self._reached
        return timeline is self._timeline and unmoved and conditions == self._conditions

    def run_until(self, stop: int) -> Work[list[Condition]]:
        """Go to step `stop`, or to the first step at which conditions fire. Give those that did."""
        timeline, state, start = self._timeline, self._state, self._state.step
        self._latest = self._latest or (yield from part(_readings(self._conditions, state), 0, 0))
        while True:
            stop = min(stop, timeline.end)
            done = (state.step - start) / max(stop - start, 1)
            if fired := (yield from part(self._check(state.step >= stop), done, 0)):
                return fired
            if state.step >= stop:
                return []
            for _ in timeline.walk(state, min(stop, *map(self._next_check, self._latest))):
                self._reached = state.step
                yield (state.step - start) / (stop - start)

    def _next_check(self, condition: Condition) -> int:
        step = self._latest[condition].step
        return step + (1 if step - self.origin < condition.affordable else condition.every)

    def _check(self, everything: bool) -> Work[list[Condition]]:
        """Read the conditions that are due. If any fired, move the state to where it first did."""
        state, latest = self._state, self._latest
        unread = [c for c in latest if latest[c].step < state.step]
        due = [c for c in unread if everything or self._next_check(c) <= state.step]
        now = yield from _readings(due, state)
        if not any(c.fires(latest[c].value, now[c].value) for c in due):
            latest |= now
            return []
        # A condition that was not due may have fired even earlier.
        now |= yield from _readings([c for c in unread if c not in now], state)
        steps = {}
        for condition, reading in now.items():
            if condition.fires(latest[condition].value, reading.value):
                steps[condition] = yield from _first_firing(
                    self._timeline, condition, latest[condition], reading
                )
        first = min(steps.values())
        if first < state.step:
            earlier = yield from self._timeline.state_at(first)
            now = yield from _readings(self._conditions, earlier)
            state.become(earlier)
        else:  # The hit is about to be quoted, and narrowing down has read other states since.
            yield from prepare([job for condition in steps for job in condition.ahead], state)
        self._reached = first
        latest |= now
        return [condition for condition, step in steps.items() if step == first]


def _readings(conditions: Sequence[Condition], state: State) -> Work[dict[Condition, Reading]]:
    found = {}
    for condition in conditions:
        found[condition] = Reading(state.step, (yield from condition.reading(state)))
    return found


def last_firing(timeline: Timeline, condition: Condition, floor: int) -> Work[int | None]:
    """The latest step before the cursor, and not before `floor`, at which a condition fires.

    Training only runs forward, so ever longer stretches behind the cursor are replayed in turn.
    """
    cursor, checks = timeline.step, 32
    later = Reading(cursor, (yield from part(condition.reading(timeline.state), 0, 0)))
    while later.step > max(floor - 1, 0):
        left = condition.affordable - (cursor - later.step)
        gap, count = (1, int(min(checks, left))) if left > 0 else (condition.every, checks)
        steps = range(max(later.step - gap * count, 0), later.step, gap)
        readings = yield from part(_read(timeline, condition, steps), 1 - later.step / cursor, 0)
        step = yield from _last_hit(timeline, condition, [*readings, later], cursor)
        if step is not None:
            return step if step >= floor else None
        later, checks = readings[0], min(checks * 2, 8192)
    at_start = cursor > 0 and floor == 0 and condition.fires(None, later.value)
    return 0 if at_start else None


def _first_firing(
    timeline: Timeline, condition: Condition, before: Reading, after: Reading
) -> Work[int]:
    """Narrow down the step at which it fires, given that it does so between two readings."""
    while after.step - before.step > 1:
        state = yield from timeline.state_at(before.step)
        for step in _between(condition, before, after):
            yield from timeline.walk(state, step)
            reading = Reading(step, (yield from condition.reading(state)))
            if condition.fires(before.value, reading.value):
                after = reading
                break
            before = reading
    return after.step


def _last_hit(
    timeline: Timeline, condition: Condition, readings: list[Reading], cursor: int
) -> Work[int | None]:
    """The latest step among these readings at which running backward should halt.

    A comparison halts it at both ends of a stretch over which the comparison holds.
    """
    for before, after in reversed(list(pairwise(readings))):
        if after.step - before.step > 1:
            if before.value != after.value:
                finer = yield from _read(timeline, condition, _between(condition, before, after))
                step = yield from _last_hit(timeline, condition, [before, *finer, after], cursor)
                if step is not None:
                    return step
        elif after.step < cursor and condition.fires(before.value, after.value):
            return after.step
        elif condition.trigger == "becomes true" and before.value and not after.value:
            return before.step
    return None


def _between(condition: Condition, before: Reading, after: Reading) -> range:
    """The steps to check between two readings: all of them, if that is affordable."""
    length = after.step - before.step
    gap = 1 if length <= condition.affordable else max(1, length // SPLITS)
    return range(before.step + gap, after.step, gap)


def _read(timeline: Timeline, condition: Condition, steps: range) -> Work[list[Reading]]:
    state, readings = (yield from timeline.state_at(steps[0])), []
    for step in steps:
        yield from timeline.walk(state, step)
        readings.append(Reading(step, (yield from condition.reading(state))))
    return readings
