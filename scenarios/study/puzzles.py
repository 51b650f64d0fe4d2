"""The built-in puzzles: their order, and how far the user has come. It imports nothing slow."""

from .. import builtin
from ..runs import autosave, bookmarks

GROUP = "Puzzles"


def names() -> list[str]:
    return [name for name, group in builtin.groups().items() if group == GROUP]


def note_progress(name: str, is_solved: bool, hints: tuple[int, ...]) -> None:
    """`resume` passes this bookmark over, and opens the saved run with the user's work."""
    finished = is_solved or name in solved()
    bookmarks.write(
        bookmarks.Bookmark(
            source=name, stop=1, stops=1, finished=finished, resumes=False, hints=hints
        )
    )


def hints_given(name: str) -> tuple[int, ...]:
    return mark.hints if (mark := bookmarks.read(name)) else ()


def solved() -> set[str]:
    return {mark.source for mark in bookmarks.recent() if mark.finished} & set(names())


def unfinished_work() -> dict[str, str]:
    """For each puzzle that has been begun and not solved, the path of its latest saved run."""
    unsolved = set(names()) - solved()
    saves = reversed(autosave.recent())
    return {s.name: str(s.path) for s in saves if s.name in unsolved and not s.own}


def after(name: str) -> str | None:
    """What to open to go on: the next unsolved puzzle, or the user's work on it."""
    order, done = names(), solved()
    start = order.index(name)
    left = [other for other in order[start + 1 :] + order[:start] if other not in done]
    return unfinished_work().get(left[0], left[0]) if left else None
