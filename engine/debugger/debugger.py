"""The debugger owns the position: which run, which step, which node, and where to break."""

from __future__ import annotations

import copy
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from ..data.dataset import Dataset
from ..errors import UserError
from ..models.learner import Learner
from ..models.parameters import Parameters
from ..models.state import State
from ..models.tracer import Tracer
from ..models.weight_names import find_weight, name_of
from .breakpoints.conditions import Condition, parse_condition
from .breakpoints.search import Search
from .candidates import Candidates
from .display import ChosenWeight, Display
from .explain.rows.review import Review
from .parsing.values import show_value
from .runs import Run
from .timeline.timeline import Timeline
from .work import T, Work

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 0)


@dataclass(eq=False)
class Breakpoint:
    number: int
    text: str
    condition: Condition | None = None  # None in a run that lacks what it names
    hits: set[int] = field(default_factory=set)


class Debugger:
    def __init__(self, runs: list[Run], current: int = 0) -> None:
        self.runs, self.current = runs, current
        self.breakpoints: list[Breakpoint] = []
        self.reviews: dict[str, Review] = {}  # of suspect rows, one for each source of data
        self.display = Display(view=self.run.setup.view)
        self.candidates: Candidates | None = None  # if a search chose the first run's model
        self.substep = 0  # how far `step` has gone into the next update; 0 is outside it
        self.exact = False  # whether a program reads what commands print, and wants every digit
        self._followed = 0
        self._search: Search | None = None
        self._kept: dict[str, tuple[Any, Any]] = {}
        self.settle()

    @property
    def run(self) -> Run:
        return self.runs[self.current]

    @property
    def timeline(self) -> Timeline:
        return self.run.timeline

    @property
    def state(self) -> State:
        return self.timeline.state

    @property
    def learner(self) -> Learner:
        return self.timeline.learner

    @property
    def dataset(self) -> Dataset:
        return self.learner.dataset

    def figure(self, value: Any) -> str:
        """A value as a command prints it. A float32 has no more than nine digits to give."""
        if not self.exact:
            return show_value(value, commas=True)
        return show_value(value, 9 if self.learner.model.dtype == "float32" else 15)

    def signed(self, value: float) -> str:
        return f"{'+' * (value > 0)}{self.figure(value)}"

    def rounded(self, value: float, short: Callable[[float], str]) -> str:
        """A figure in its `short` form, unless a program reads it."""
        return self.figure(float(value)) if self.exact else short(float(value))

    @property
    def parameters(self) -> Parameters:
        if not self.learner.size:
            raise UserError(f"{self.learner.title.capitalize()} has no weights. Try `why 1`.")
        return self.learner.parameters

    @property
    def tracer(self) -> Tracer:
        if not self.learner.tracer:
            lacks = "graph" if self.learner.size else "weights and no graph"
            raise UserError(f"{self.learner.title.capitalize()} has no {lacks}. Try `why 1`.")
        return self.learner.tracer

    def choose_weight(self, typed: str) -> ChosenWeight:
        index = find_weight(self.parameters, typed)
        return ChosenWeight(index, name_of(self.parameters, index))

    def still_has(self, chosen: ChosenWeight) -> bool:
        """Whether this model has the weight, which may have been chosen in another run."""
        index, parameters = chosen.position, self.learner.parameters
        return index < parameters.size and name_of(parameters, index) == chosen.name

    @property
    def example(self) -> int:
        """The selected row. Until one is chosen, it is the next to be learned from."""
        return self._followed if self.display.example is None else self.display.example

    @property
    def speed(self) -> int:
        if self.display.speed is not None:
            return self.display.speed
        # By default, play slowly enough to watch: the whole run takes 15 to 40 seconds.
        # The playground starts again at every change, so there it takes 5 to 12.
        seconds, end = 12 if self.display.view == "playground" else 40, self.timeline.planned_end
        return next((speed for speed in SPEEDS[1:] if speed * seconds >= end), 0)

    def show(self, **changes: Any) -> None:
        self.display = replace(self.display, **changes)

    def settle(self) -> None:
        """Call this after any move, to leave the old update and follow the new batch."""
        self.substep = 0
        self._followed = int(self.learner.batches.after(self.state.step)[0])

    def move(self, work: Work[T]) -> Work[T]:
        """Do work that moves the cursor, and settle even if it is interrupted."""
        try:
            return (yield from work)
        finally:
            self.settle()

    def switch(self, run: Run) -> None:
        """Make a run the one in use, and add it to the list if it is new."""
        dataset, before = run.timeline.learner.dataset, self.timeline
        if run is not self.run:
            before.checkpoints.shrink()
            self.show(compare=self.current, silent=())
        if run not in self.runs:
            self.runs.append(run)
        self.current = self.runs.index(run)
        if dataset.original is not (old := before.learner.dataset).original:
            self.show(filter="", sort="row", descending=False, template=0, search="", tried=None)
            self.show(influenced=None, prompt="", word=None)
        same_rows = dataset.original.table is old.original.table
        if not (same_rows and self.display.example in dataset.examples):
            self.show(example=None)
        for breakpoint in self.breakpoints:
            self.bind(breakpoint)
        self.settle()

    def fork(self, runs: list[Run]) -> Debugger:
        """A copy that works on these copies of its runs, and that has kept nothing for panes."""
        other = copy.copy(self)
        other.runs, other.reviews = runs, copy.deepcopy(self.reviews)
        other._search, other._kept = None, {}
        other.breakpoints = list(map(copy.copy, self.breakpoints))
        for old, new in zip(self.breakpoints, other.breakpoints, strict=True):
            other.bind(new)  # A condition reads one particular run.
            new.hits = set(old.hits)
        return other

    def bind(self, breakpoint: Breakpoint) -> None:
        """Parse a breakpoint again for the run in use, whose model may lack what it names."""
        breakpoint.hits = set()
        try:
            breakpoint.condition = parse_condition(self.run, breakpoint.text)
            if not breakpoint.condition.ahead:  # A slow metric is a number in every run.
                breakpoint.condition.read(self.state)
        except UserError:
            breakpoint.condition = None

    def run_to(self, step: int) -> Work[str | None]:
        """Go forward, stopping at breakpoints. Says why it stopped, if there is more to say."""
        timeline, active = self.timeline, {b.condition: b for b in self.breakpoints if b.condition}
        self.substep = 0
        if not active:
            return (yield from timeline.seek(step))
        # `play` comes in many short stretches, which together make one search.
        search = self._search
        if not (search and search.continues(timeline, list(active))):
            search = self._search = Search(timeline, timeline.state, list(active))
        fired = yield from search.run_until(step)
        if not fired and timeline.step < timeline.end:
            return None
        said = [self.report_hit(active[condition]) for condition in fired]
        said += [
            self.report_gaps(known, timeline.step - search.origin) for known in active.values()
        ]
        self._search = None
        return " ".join(filter(None, said)) or None

    def report_gaps(self, breakpoint: Breakpoint, steps: int) -> str:
        """A warning, if a search through so many steps could not check all of them."""
        condition = breakpoint.condition
        if not condition or steps <= condition.affordable + 1:
            return ""
        return (
            f"Breakpoint {breakpoint.number} is slow to check, so after "
            f"{condition.affordable:,.0f} updates it was checked every {condition.every}: "
            "a briefer event may have been missed."
        )

    def report_hit(self, breakpoint: Breakpoint) -> str:
        assert breakpoint.condition
        step, value = self.state.step, breakpoint.condition.subject(self.state)
        breakpoint.hits.add(step)
        seen = f"it is {show_value(value, commas=True)}"
        if breakpoint.condition.trigger == "is true":
            seen = f"the next update learns from example {value[0]}, which is wrong"
            self.show(example=None)
        return f"Breakpoint {breakpoint.number}, {breakpoint.text}: at step {step} {seen}."

    def kept(self, name: str, key: Any) -> Any:
        """The value last given to `keep` under this name, or None if its key has changed.

        This is the panes' cache. A key holds all that the value depends on, and each name holds
        only one value, so nothing needs to be cleared.
        """
        known, value = self._kept.get(name, (None, None))
        return value if known == key else None

    def keep(self, name: str, key: Any, value: Any) -> Any:
        self._kept[name] = key, value
        return value

    def cached(self, name: str, key: Any, make: Callable[[], T]) -> T:
        """What is kept under this name and key. If nothing is, it is made and kept."""
        if name not in self._kept or self._kept[name][0] != key:
            self.keep(name, key, make())
        return self._kept[name][1]

    @property
    def moment(self) -> tuple[Timeline, int, Learner]:
        """A key for `keep` that changes whenever the predictions may have."""
        return self.timeline.moment
