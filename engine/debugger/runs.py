"""A run is a scenario with its edits. The debugger keeps them all, in one flat list."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from ..errors import UserError
from ..features.template import Template
from ..models.learner import Learner
from ..models.state import State
from .timeline.divergence import Divergence
from .timeline.edits import Edit
from .timeline.history import Record
from .timeline.timeline import Timeline
from .work import finish


class Setup(Protocol):
    """A scenario, as far as the engine needs to know it."""

    @property
    def name(self) -> str: ...

    @property
    def view(self) -> str:
        """The view that it opens in."""
        ...

    @cached_property
    def learner(self) -> Learner: ...

    @property
    def templates(self) -> Sequence[Template]:
        """Every template, including those that are switched off."""
        ...

    @property
    def guesses_features(self) -> bool:
        """Whether its templates are guessed from the columns, rather than written out."""
        ...

    @property
    def is_puzzle(self) -> bool: ...

    @property
    def hides_findings(self) -> bool:
        """Whether it is a puzzle that holds them back, and whose last hint is still to come."""
        ...

    def allows(self, key: str) -> bool:
        """Whether that setting may be changed. Only an exercise with goals forbids any."""
        ...

    def settings(self) -> dict[str, Any]:
        """Every setting in force, by its dotted key."""
        ...

    def replayed(self, share: float) -> None:
        """Be told how far the replay of a saved run has got. The user may choose to leave."""
        ...

    def changed(self, changes: Mapping[str, Any]) -> Setup: ...

    def written_out(self) -> Setup:
        """With its guesses made explicit, so that no later change makes them afresh."""
        ...

    def pinned(self) -> dict[str, Any]:
        """The settings that give this same kind of model with no search."""
        ...

    def with_threshold(self, threshold: Any) -> Setup:
        """With that `model.threshold`. Its learner can take over this one's timeline."""
        ...

    def idle_keys(self, given: Iterable[str]) -> list[str]:
        """Check keys that the user has just given, so that none is ignored in silence.

        A key that this kind of model never reads is refused. One that has no effect because of
        another setting gets a note, and the notes are returned.
        """
        ...

    def other(self, name: str) -> Setup:
        """One of this scenario's scenes, or a built-in scenario."""
        ...


@dataclass(frozen=True)
class Memo:
    """Enough to pick a run up where it was left, with no training."""

    edits: tuple[Edit, ...]
    state: State
    frontier: int
    records: dict[int, Record]
    divergence: Divergence | None = None
    worst_batches: dict[int, float] = field(default_factory=dict)


class Run:
    def __init__(self, setup: Setup, note: str = "", start: Timeline | Memo | None = None) -> None:
        self.setup, self.note, self._progress = setup, note, start

    @property
    def timeline(self) -> Timeline:
        """It is made on first use, because that may mean extracting features, which is slow."""
        memo = self._progress
        if isinstance(memo, Timeline):
            return memo
        timeline = Timeline(self.setup.learner, memo.edits if memo else ())
        if memo:
            timeline.history.restore(memo.records, memo.worst_batches, memo.state)
            if len(memo.state.array) < len(timeline.state.array):
                # Only the weights were saved. A replay gives the optimizer's memory, but on
                # another processor it may round differently, so the saved weights stand.
                replayed = finish(timeline.state_at(memo.state.step), self.setup.replayed).array
                replayed[0], memo.state.array = memo.state.weights, replayed
            timeline.resume(memo.state, memo.frontier)
            timeline.divergence = memo.divergence
        self._progress = timeline  # Only now, so that an interrupted replay loses nothing.
        return timeline

    @timeline.setter
    def timeline(self, timeline: Timeline) -> None:
        self._progress = timeline

    @cached_property
    def fault(self) -> str:
        """Why a saved run cannot be opened, as when its data has changed. Empty if it can."""
        try:
            _ = self.timeline
        except UserError as error:
            return str(error)
        return ""

    @property
    def progress(self) -> Timeline | Memo:
        """Its edits, state and frontier. This neither opens a saved run nor waits for metrics."""
        return self._progress if isinstance(self._progress, Memo) else self.timeline

    def memo(self) -> Memo:
        if isinstance(self._progress, Memo):
            return self._progress
        timeline = self.timeline
        state, history = timeline.state, timeline.history
        return Memo(
            timeline.edits,
            state,
            timeline.frontier,
            history.records,
            timeline.divergence,
            history.worst_batches_with(state),
        )

    def edited_settings(self) -> dict[str, Any]:
        """The keys that edits have changed, as they stand at the cursor."""
        edits, step = self.progress.edits, self.progress.state.step
        made = (e for e in edits if e.step <= step or e.key == "train.epochs")
        return {edit.key: edit.value for edit in made if edit.is_setting}

    def settings(self) -> dict[str, Any]:
        return self.setup.settings() | self.edited_settings()
