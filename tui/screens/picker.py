"""The list of lessons, recent runs and scenarios."""

from __future__ import annotations

from typing import ClassVar, NamedTuple

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content

from ...scenarios import builtin
from ...scenarios.runs import autosave, bookmarks
from ...scenarios.study import puzzles
from ..drawing.border import Keys
from ..source import Source
from .chooser import Card, FullChooser, has_words
from .content import NAME, column, from_the_shell, plain
from .dialog import DialogHost
from .modal import WIDE

START = ("lesson-tour", "playground")
NEXT = "▶ next"
TITLES = 51  # columns for a title and its progress, which is all that there are at 80
RECENT = 5  # so many saved runs are listed near the top, and older ones at the end


class Choice(NamedTuple):
    group: str
    name: str
    title: str
    description: str
    source: Source | None  # None leads to the list of files
    progress: str = ""  # how far the user has come, in a lesson or a puzzle


OWN_FILE = Choice(
    "Your own data",
    "a file…",
    "Browse for one, and choose its target",
    "CSV, Excel, JSON, Parquet, ARFF, plain text and more; or a scenario or a saved run.",
    None,
)


def _built_in() -> list[Choice]:
    """A lesson opens where it was left, unless that was its end."""
    entries, marks = builtin.entries(), bookmarks.recent()
    course = [entry.name for entry in entries if entry.group == "Lessons"]
    left, up_next = {mark.source: mark for mark in marks}, bookmarks.up_next(course, marks)
    found, of_puzzles = [], _puzzles()
    for entry in entries:
        if entry.name in of_puzzles:
            found.append(
                Choice(
                    entry.group, entry.name, entry.title, entry.description, *of_puzzles[entry.name]
                )
            )
            continue
        mark = left.get(entry.name)
        stop = mark.stop if mark and mark.stop < mark.stops else 1
        progress = f"{'✓ ' * mark.finished}{mark.label}" if mark else ""
        if entry.name == up_next:
            progress = f"{NEXT}: {progress}" if mark else NEXT
        source = Source(entry.name, replay=entry.name in course, stop=stop)
        found.append(
            Choice(entry.group, entry.name, entry.title, entry.description, source, progress)
        )
    return found


def _puzzles() -> dict[str, tuple[Source, str]]:
    """What each puzzle opens, and its progress. An unfinished one opens with the user's work."""
    names, solved, work = puzzles.names(), puzzles.solved(), puzzles.unfinished_work()
    progress = dict.fromkeys(work, "begun") | dict.fromkeys(solved, "✓ solved")
    if up_next := next((name for name in names if name not in solved), None):
        progress[up_next] = f"{NEXT}: begun" if up_next in work else NEXT
    return {name: (Source(work.get(name, name)), progress.get(name, "")) for name in names}


def choices() -> list[Choice]:
    """The places to start come first, then recent runs and the user's files, then the rest."""
    found = _built_in()
    recent = [
        Choice(
            "Recent runs",
            saved.name,
            saved.label,
            "Saved automatically, with its position, edits and breakpoints.",
            Source(str(saved.path)),
        )
        for saved in autosave.recent()
    ]
    lessons = [choice for choice in found if choice.group != puzzles.GROUP]
    up_next = [choice for choice in lessons if choice.progress.startswith(NEXT)]
    first = up_next + [choice for choice in found if choice.name in START and choice not in up_next]
    start = [choice._replace(group="Start here") for choice in first]
    rest = [choice for choice in found if choice not in first]
    older = [choice._replace(group="Older runs") for choice in recent[RECENT:]]
    return start + recent[:RECENT] + [OWN_FILE] + rest + older


class PickerScreen(FullChooser[Choice]):
    """The field takes the focus only once a search has begun, so that until then q quits."""

    AUTO_FOCUS, HEADING = "", "lessons and scenarios"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+o", "browse")]

    def __init__(self, host: DialogHost, fault: str = "") -> None:
        super().__init__(host, fault=fault)
        self._choices = choices()

    def banner(self) -> str:
        return "Train a small model, stop it, look inside, and go back."

    def keys(self) -> Keys:
        if self.focused:
            return [("↑↓", "choose"), ("enter", "open"), ("esc", "end the search")]
        back = [("esc", "back")] if self.host.trainer.snapshot else []
        usual = [("↑↓", "choose"), ("enter", "open"), ("/", "search"), *back, ("q", "quit")]
        return [*usual, ("ctrl+o", "your own file")]

    def find(self, typed: str) -> list[Choice]:
        found = [choice for choice in self._choices if has_words(" ".join(choice[:4]), typed)]
        return sorted(found, key=lambda choice: choice.name != typed.casefold().strip())

    def group_of(self, entry: Choice) -> str:
        return entry.group

    def line_of(self, entry: Choice) -> Content:
        name = column(f"  {entry.name}", 24, NAME)
        if not entry.progress:
            return name + plain(entry.title)
        # On a wide screen, the card takes two fifths of the width from the list.
        width = self.app.size.width
        room = min(TITLES, width * 3 // 5 - 28) if width >= WIDE else TITLES
        return name + column(entry.title, room - len(entry.progress)) + plain(entry.progress, NAME)

    def card_of(self, entry: Choice | None) -> Card:
        if not entry:
            return Card("Nothing matches", plain("To open a file of your own, press ctrl+o."))
        text = plain(entry.description, lines=True)
        if not entry.source:
            text += from_the_shell("FILE.csv", "--target", "COLUMN")
        elif not entry.group.endswith("runs"):
            text += from_the_shell(entry.name)
        return Card(entry.title, text)

    def choose(self, entry: Choice | None) -> None:
        if entry and entry.source:
            self.host.open_source(entry.source)
        elif entry:
            self.action_browse()

    def paste(self, text: str) -> None:
        self.set_focus(self.field)
        super().paste(text)

    def on_key(self, event: events.Key) -> None:
        """A character comes here only if the field has not taken it."""
        if event.character == "q":
            self.host.quit()
        elif event.is_printable and event.character != " ":
            self.paste((event.character or "").strip("/"))

    def on_descendant_focus(self) -> None:
        self.show_keys()

    def action_close(self) -> None:
        if not self.focused and self.host.trainer.snapshot:
            self.host.close_dialog()
        else:
            self.set_focus(None)
            self.field.clear()
            self.show_keys()

    def action_browse(self) -> None:
        self.host.open_dialog("files")
