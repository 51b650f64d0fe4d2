"""How far the user has come in each lesson, kept in their own state folder.

Each lesson has a small file of its own, so two copies of stepgrad need no lock.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

import msgspec

from ...engine.spec import Count, Natural
from ..files.folders import state_folder
from ..files.paths import make_private_folder, write_whole


class Bookmark(msgspec.Struct, frozen=True, kw_only=True):
    source: str  # a built-in lesson's name, or a file's absolute path
    stop: Count
    stops: Count
    questions: Natural = 0  # how many stops have a question or a goal
    solved: frozenset[int] = frozenset()  # the numbers of those that were answered or met
    finished: bool = False  # whether the last stop has ever been reached
    settings: tuple[str, ...] = ()  # KEY=VALUE, as they were given on the command line
    resumes: bool = True  # False if the user was recording, so that `resume` opens their words
    level: Natural = 0  # that of the drill; a lesson has none
    hints: tuple[Natural, ...] = ()  # in a puzzle, how many have been given for each goal

    @property
    def label(self) -> str:
        if self.level:
            return f"level {self.level}"
        if not self.finished:
            return f"stop {self.stop} of {self.stops}"
        return f"done, {len(self.solved)}/{self.questions} right" if self.questions else "done"


def write(bookmark: Bookmark) -> None:
    path = _path_of(bookmark.source)
    make_private_folder(path.parent)
    write_whole(path, msgspec.json.encode(bookmark), private=True)


def read(source: str) -> Bookmark | None:
    return _read(_path_of(source))


def recent(since: float = 0) -> list[Bookmark]:
    """Those that were written at that time or later, with the newest first."""
    found = []
    with suppress(OSError):
        for path in _folder().glob("*.json"):
            with suppress(OSError):
                if (when := path.stat().st_mtime) >= since and (bookmark := _read(path)):
                    found.append((when, bookmark))
    return [bookmark for _, bookmark in sorted(found, key=lambda pair: -pair[0])]


def up_next(course: list[str], bookmarks: list[Bookmark]) -> str | None:
    """The first unfinished lesson, counting from the one that was last open."""
    begun = [bookmark for bookmark in bookmarks if bookmark.source in course]
    if not begun:
        return None
    start = course.index(begun[0].source)
    finished = {bookmark.source for bookmark in begun if bookmark.finished}
    return next((name for name in course[start:] + course[:start] if name not in finished), None)


def _folder() -> Path:
    return state_folder() / "lessons"


def _path_of(source: str) -> Path:
    digest = hashlib.sha256(source.encode(errors="backslashreplace")).hexdigest()
    return _folder() / f"{digest[:16]}.json"


def _read(path: Path) -> Bookmark | None:
    """A damaged file counts as a lesson that was never begun."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=Bookmark)
    except (OSError, ValueError, msgspec.MsgspecError):
        return None
