"""Sees that nothing the user has done is lost: when to save automatically, and what."""

from __future__ import annotations

import copy
import os
from pathlib import Path
from time import perf_counter

from ...engine.debugger.debugger import Debugger
from ...engine.debugger.runs import Run
from ...scenarios.runs.autosave import Autosave
from ...scenarios.runs.recording import Position, Recorder
from ...scenarios.trainer import Trainer
from .messages import Fault

SAVE_EVERY = 5.0  # seconds between saves; a slow save waits 40 times its own length instead
QUIET = 1.0  # seconds with no command that make a good moment to save


def progress(debugger: Debugger) -> object:
    """A value that changes whenever there is something new to save."""
    decisions = [pair for review in debugger.reviews.values() for pair in review.decisions.items()]
    return debugger.moment, len(debugger.runs), list(debugger.breakpoints), decisions


class Keeper:
    def __init__(self, trainer: Trainer, opened: Path | None) -> None:
        """`opened` is the run file that this work carries on from."""
        self._trainer, self.slot = trainer, Autosave(opened)
        self.recorder = Recorder(trainer.debugger, self.slot.narration())
        self.unsaved = False
        self.unrecorded: list[str] = []  # what has been said since the last `record`
        self.pruned: list[str] = []  # notices of older saves that were removed
        self.fault: Fault | None = None  # why the last automatic save failed
        self.has_written = False
        self._next_save, self._last_key = perf_counter() + SAVE_EVERY, 0.0
        self._saved_by_hand: object = None
        # A lesson's next stop starts afresh, so the runs that the user made meanwhile go here.
        self._detours: list[Run] = []
        self._as_written = [Position.of(run) for run in trainer.debugger.runs]

    def note_key(self) -> None:
        self._last_key = perf_counter()

    def note_saved_by_hand(self) -> None:
        self._saved_by_hand = progress(self._trainer.debugger)

    def note_stop(self, left: Debugger, number: int) -> None:
        """Call on reaching a stop of a lesson. `left` is the debugger of the one before."""
        debugger = self._trainer.debugger
        if left is not debugger:
            for index, run in enumerate(left.runs):
                if [Position.of(run)] != self._as_written[index : index + 1]:
                    note = ": ".join(filter(None, [f"detour from stop {number}", run.note]))
                    self._detours.append(Run(run.setup, note, run.memo()))
        self._as_written = [Position.of(run) for run in debugger.runs]

    def due(self) -> float | None:
        """Seconds until the next automatic save, if there is anything to save."""
        # A large save would hold up a key, so it waits a while for a gap in the typing.
        due = min(max(self._next_save, self._last_key + QUIET), self._next_save + 4 * SAVE_EVERY)
        return max(0.0, due - perf_counter()) if self.unsaved else None

    def save(self, prune: bool = True) -> str:
        """Save, and return a message if that failed or if older saves were removed."""
        start = perf_counter()
        try:
            self.slot.write(self.everything(), self.recorder.stored(), prune)
        except Exception as error:
            self._next_save, self.fault = perf_counter() + 8 * SAVE_EVERY, Fault.of(error)
            return self._failure
        self._next_save = perf_counter() + max(SAVE_EVERY, 40 * (perf_counter() - start))
        self.unsaved, self.fault, self.has_written = False, None, True
        self.pruned += filter(None, [self.slot.notice])
        return self.slot.notice

    def secure(self, prune: bool = True) -> str:
        """Save before this work is closed. If any of it would be lost, this says why."""
        # Another copy may have resumed this one's save and moved on from it.
        self.unsaved |= self.has_written and not os.path.exists(self.slot.path or "")
        if self.unsaved:
            self.save(prune)
        by_hand = self._saved_by_hand == progress(self._trainer.debugger)
        safe = not self.unsaved or (by_hand and not (self.unrecorded or self._detours))
        return "" if safe else self._failure

    def everything(self) -> Trainer:
        """The trainer, with the detours after its own runs."""
        trainer = copy.copy(self._trainer)
        trainer.debugger = copy.copy(trainer.debugger)
        trainer.debugger.runs = [*trainer.debugger.runs, *self._detours]
        return trainer

    @property
    def _failure(self) -> str:
        return f"The run could not be saved automatically. {self.fault and self.fault.message}"
