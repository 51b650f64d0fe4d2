"""Keeps the bookmark of the lesson or the drill that is open."""

from abc import ABC, abstractmethod
from pathlib import Path

from ...engine.debugger.lessons.drill import Drill
from ...engine.debugger.lessons.drill_graphs import LEVELS
from ...engine.debugger.lessons.tour import Tour
from ...engine.errors import UserError
from ...scenarios import builtin
from ...scenarios.runs import bookmarks
from ...scenarios.runs.bookmarks import Bookmark
from ..source import Source


class _Marker(ABC):
    def __init__(self, source: Source, label: str) -> None:
        """`label` is the scenario's, which tells a built-in lesson from a file."""
        self._settings, self._has_warned = source.settings, False
        is_built_in = label in builtin.groups() and not Path(label).is_file()
        self._name = label if is_built_in else str(Path(source.name or "").expanduser().resolve())

    @abstractmethod
    def _bookmark(self, resumes: bool) -> Bookmark | None: ...

    def keep(self, resumes: bool) -> str:
        """Write the bookmark. The first time that this fails, it gives the reason."""
        try:
            if bookmark := self._bookmark(resumes):
                bookmarks.write(bookmark)
        except (UserError, UnicodeError) as error:
            if not self._has_warned:
                self._has_warned = True
                return f"Your place in the lesson could not be saved. {error}"
        return ""


class LessonMarker(_Marker):
    def __init__(self, tour: Tour, source: Source, label: str) -> None:
        super().__init__(source, label)
        self._tour, found = tour, bookmarks.read(self._name)
        # If stops have been added or removed since, the old numbers mean other questions.
        self.earlier = found if found and found.stops == len(tour.script) else None
        self._finished = bool(self.earlier and self.earlier.finished)
        if self.earlier:
            tour.solved |= self.earlier.solved

    def _bookmark(self, resumes: bool) -> Bookmark | None:
        tour = self._tour
        if tour.index < 0:
            return None
        self._finished |= tour.index + 1 == len(tour.script)
        questions = {number for number, stop in enumerate(tour.script, 1) if stop.listens}
        return Bookmark(
            source=self._name,
            stop=tour.index + 1,
            stops=len(tour.script),
            questions=len(questions),
            solved=frozenset(tour.solved & questions),
            finished=self._finished,
            settings=self._settings,
            resumes=resumes,
        )


class DrillMarker(_Marker):
    """Its bookmark's settings name the graph to go on with, so `resume` opens that very one."""

    def __init__(self, drill: Drill, source: Source, label: str) -> None:
        super().__init__(source, label)
        self._drill, earlier = drill, bookmarks.read(self._name)
        # A graph that a teacher has chosen must not cost the student the level that they reached.
        is_chosen = any(setting.startswith("drill.") for setting in source.settings)
        self._least = earlier.level if earlier and is_chosen else 0
        if source.replay and earlier and earlier.settings == _naming(drill.level, drill.seed):
            drill.resume(earlier.stop - 1, earlier.solved)

    @staticmethod
    def level_reached() -> int:
        earlier = bookmarks.read("drill")
        return min(max(earlier.level, 1), len(LEVELS)) if earlier else 1

    def _bookmark(self, resumes: bool) -> Bookmark:
        drill, is_open = self._drill, not self._drill.is_finished
        level, seed = (drill.level, drill.seed) if is_open else drill.following
        return Bookmark(
            source=self._name,
            stop=drill.index + 1 if is_open else 1,
            stops=drill.count,
            solved=frozenset(drill.solved if is_open else ()),
            settings=_naming(level, seed),
            level=max(level, self._least),
            resumes=resumes,
        )


def _naming(level: int, seed: int) -> tuple[str, str]:
    return f"drill.level={level}", f"drill.seed={seed}"
