"""What came of the trials that the doctor has made for each run."""

from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from ..runs import Run
from ..timeline.timeline import Timeline
from .finding import Remedy


@dataclass(frozen=True)
class Cure:
    remedy: Remedy
    settings: dict[str, Any]  # They turn the run's source into the trial.
    split: str  # the rows that it was judged on
    metric: str
    before: float
    after: float
    run: Run  # the trial, at the step that it keeps


@dataclass
class Verdict:
    """What came of trying to cure one finding."""

    cure: Cure | None = None
    failed: list[Remedy] = field(default_factory=list)


@dataclass
class Notes:
    """They let an interrupted doctor go on where it was."""

    verdicts: dict[str, Verdict] = field(default_factory=dict)  # by the kind of finding
    trials: dict[str, Run] = field(default_factory=dict)  # by the settings that they change


_NOTES: WeakKeyDictionary[Timeline, Notes] = WeakKeyDictionary()


def notes_on(run: Run) -> Notes:
    return _NOTES.setdefault(run.timeline, Notes())


def verdict_on(run: Run, kind: str) -> Verdict | None:
    """None if its remedies have not been tried."""
    return notes_on(run).verdicts.get(kind)
