"""Works out what the visible panes show, in small slices, without starving the training."""

from __future__ import annotations

import pickle
from time import perf_counter
from typing import Any

from ...engine.debugger.debugger import Debugger
from ...engine.debugger.work import Work, as_work
from ...engine.views.catalog import PANES
from .messages import Fault

PATIENCE = 0.25  # seconds: while running, a pane that needs longer waits for a pause
QUICK = 0.004  # a pane that takes less is part of every frame


class PaneJobs:
    def __init__(self) -> None:
        self.progress: dict[str, float] = {}  # how far each unfinished pane has got
        self.held: set[str] = set()  # the panes that are too slow to follow while running
        self.spent = 0.0  # seconds spent on the quick panes of this frame
        self.expected = 0.0  # the seconds that this frame's panes took the last time
        self._jobs: dict[str, Work[Any]] = {}
        self._found: dict[str, Any] = {}
        self._costs: dict[str, float] = {}
        self._last: dict[str, float] = {}  # when each was last finished
        self._running = False

    def begin(self, debugger: Debugger, names: list[str], running: bool, rest: float) -> None:
        """A slow pane is left out until `rest` times its cost has passed since its last turn."""
        self.drop()
        self.expected = sum(self._costs.get(name, 0) for name in names)
        self._running, self.spent, now = running, 0.0, perf_counter()
        self.held &= set(names) if running else set()
        for name in sorted(names, key=lambda name: self._costs.get(name, 0)):
            cost = self._costs.get(name, 0)
            resting = cost > QUICK and now < self._last.get(name, 0) + cost * rest
            if name not in self.held and not resting:
                self._jobs[name] = self._job(debugger, name)
                self.progress[name], self._costs[name] = 0, 0

    def drop(self) -> None:
        """The state is about to change, so unfinished answers would be of no step at all."""
        self._jobs.clear()
        self.progress.clear()

    def advance(self) -> None:
        """Do one slice of work on the pane that has had the least time so far."""
        name = min(self._jobs, key=self._costs.__getitem__)
        start, finished = perf_counter(), False
        try:
            news = next(self._jobs[name])
        except StopIteration as done:
            news, finished = done.value, True
        except Exception as error:
            news, finished = Fault.of(error), True
        self._last[name] = now = perf_counter()
        self._costs[name] += now - start
        if isinstance(news, int | float):
            self.progress[name] = news
        else:
            self._found[name] = news
        if not finished and self._running and self._costs[name] > PATIENCE:
            self.held.add(name)
        if finished or name in self.held:
            del self._jobs[name], self.progress[name]
            self.spent += self._costs[name] * (self._costs[name] <= QUICK)

    def take(self) -> dict[str, bytes]:
        found, self._found = self._found, {}
        return {name: _packed(content) for name, content in found.items()}

    @staticmethod
    def _job(debugger: Debugger, name: str) -> Work[Any]:
        return (yield from as_work(PANES[name].content(debugger)))


def _packed(content: Any) -> bytes:
    try:
        return pickle.dumps(content)
    except Exception as error:
        return pickle.dumps(Fault.of(error))
