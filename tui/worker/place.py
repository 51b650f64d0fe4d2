"""Keeps the user's place in the lesson that is open."""

from pathlib import Path

from ...engine.debugger.lessons.tour import Tour
from ...engine.errors import UserError
from ...scenarios import builtin
from ...scenarios.runs import bookmarks
from ..source import Source


class Place:
    def __init__(self, tour: Tour, source: Source, label: str) -> None:
        """`label` is the scenario's, which tells a built-in lesson from a file."""
        self._tour, self._settings, self._has_warned = tour, source.settings, False
        is_built_in = label in builtin.groups() and not Path(label).is_file()
        self._name = label if is_built_in else str(Path(source.name or "").expanduser().resolve())
        found = bookmarks.read(self._name)
        # If stops have been added or removed since, the old numbers mean other questions.
        self.earlier = found if found and found.stops == len(tour.script) else None
        self._finished = bool(self.earlier and self.earlier.finished)
        if self.earlier:
            tour.solved |= self.earlier.solved

    def keep(self, resumes: bool) -> str:
        """Write the bookmark. The first time that this fails, it gives the reason."""
        tour = self._tour
        if tour.index < 0:
            return ""
        self._finished |= tour.index + 1 == len(tour.script)
        questions = {number for number, stop in enumerate(tour.script, 1) if stop.listens}
        bookmark = bookmarks.Bookmark(
            source=self._name,
            stop=tour.index + 1,
            stops=len(tour.script),
            questions=len(questions),
            solved=frozenset(tour.solved & questions),
            finished=self._finished,
            settings=self._settings,
            resumes=resumes,
        )
        try:
            bookmarks.write(bookmark)
        except (UserError, UnicodeError) as error:
            if not self._has_warned:
                self._has_warned = True
                return f"Your place in the lesson could not be saved. {error}"
        return ""
