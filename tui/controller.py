"""Hands each key to the screen on top, and acts on each message from the worker.

Keys wait in a queue until their screen is ready, so that typing ahead of a slow link or a slow
command has the same effect as typing with pauses.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from textual import events

from .keys import KEYS
from .screens.catalog import dialog_class
from .screens.dialog import Dialog
from .screens.screen import Screen
from .screens.trainer import TrainerScreen
from .source import Source
from .terminal.app import TerminalApp
from .terminal.palette import Palette
from .worker import messages
from .worker.link import Link

if TYPE_CHECKING:
    from .screens.modal import Modal

# The worker may answer these commands with a dialog, so the keys after them wait for its answer.
ASKING = ("settings", "save", "record", "screenshot", "quit")
MOST_FAULTS = 20  # how many different faults are kept, to be reported on exit


class Controller:
    def __init__(
        self, app: TerminalApp, link: Link, source: Source, wake: Callable[[], None]
    ) -> None:
        """`wake` has the app look again at the dialogs, and at the keys that are waiting."""
        self._app, self._link, self._source, self._wake = app, link, source, wake
        self.trainer = TrainerScreen(self, source.name or "")
        self.dialog: Dialog | Modal | None = None
        self.history: list[str] = []
        self.commands: list[tuple[str, str, str]] = []
        self.about = self.failure = ""
        self.has_opened = False
        self.sent = 0  # how many commands have gone to the worker
        self.faults: dict[str, messages.Fault] = {}  # what has failed, by its message
        self._keys: deque[events.Event] = deque()  # with pastes, and the clicks on a modal
        # What was typed, and the dialog that was open, when the worker asked about a file.
        self._set_aside: tuple[deque[events.Event], Dialog | Modal | None] | None = None
        self._awaited = 0  # keys wait until the worker has answered this many commands
        # The screen to return to if the scenario that is now loading cannot be opened.
        self._left_behind: TrainerScreen | None = None
        self._chosen_in: tuple[Any, ...] = ()  # the dialog to open on it then, with its arguments
        self._picture: messages.Picture | None = None  # a screenshot that waits for the panes
        self._quitting = False

    @property
    def palette(self) -> Palette:
        return self._app.palette

    @property
    def settled(self) -> bool:
        """Whether every key has had its effect, and every pane has its content."""
        snapshot = self.trainer.snapshot
        if self._keys or self._quitting or (self.modal and not self.modal.can_take("enter")):
            return False
        if not snapshot or self._set_aside:
            return self.dialog is not None
        return self.trainer.caught_up and not (snapshot.pending or snapshot.searching)

    @property
    def on_canvas(self) -> Screen:
        """What the canvas shows. It takes the keys too, unless a modal lies over it."""
        return self.dialog if isinstance(self.dialog, Dialog) else self.trainer

    @property
    def modal(self) -> Modal | None:
        return None if isinstance(self.dialog, Dialog) else self.dialog

    @property
    def modals(self) -> list[Modal]:
        """From the lowest up. One that a question has interrupted stays beneath it."""
        dialogs = self._set_aside[1] if self._set_aside else None, self.dialog
        return [each for each in dialogs if each is not None and not isinstance(each, Dialog)]

    def wake(self) -> None:
        self._wake()

    def do(self, order: messages.Do) -> None:
        self.sent += 1
        if order.command.lower().partition(" ")[0] in ASKING:
            self._awaited = self.sent
        self._link.send(order)

    def quit(self, save_as: str = "") -> None:
        """The screen stays until the worker has saved, in case it must ask for another path."""
        if self._has_work:
            self._quitting = True
            self._link.send(messages.Quit(save_as))
        else:
            self._app.exit()

    def quit_without_saving(self) -> None:
        self._app.exit(return_code=1)

    def complete(self, line: str) -> None:
        self._link.send(messages.Complete(line))

    def answer(self, answer: messages.Answer, then_quit: bool = False) -> None:
        """Tell the worker whether it may read a file, and take up what the question interrupted."""
        assert self._set_aside
        (typed_ahead, self.dialog), self._set_aside = self._set_aside, None
        self._keys.extendleft(reversed(typed_ahead))
        self._link.send(answer)
        if then_quit:
            self.quit()

    def note_fault(self, fault: messages.Fault) -> None:
        if len(self.faults) < MOST_FAULTS:
            self.faults.setdefault(fault.message, fault)

    def open_dialog(self, name: str, *arguments: Any) -> Any:
        self.dialog = dialog = dialog_class(name)(self, *arguments)
        self.wake()
        return dialog

    def close_dialog(self) -> None:
        self.dialog = None

    def open_source(self, source: Source, chosen_in: tuple[Any, ...] = ("open",)) -> None:
        """If it cannot be opened, the dialog that it was `chosen_in` comes back and says why."""
        self._left_behind, self.dialog, self._chosen_in = self.trainer, None, chosen_in
        self.trainer = TrainerScreen(self, source.name or "")
        given = self._source
        self._link.send(messages.Open(source._replace(plugins=given.plugins, allow=given.allow)))

    @property
    def _has_work(self) -> bool:
        """Whether something is open, or was until the user chose what is now loading."""
        return bool(self.trainer.snapshot or (self._left_behind and self._left_behind.snapshot))

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Report a fault in a dialog, a bar or a key, and go on. The board guards the panes."""
        try:
            yield
        except Exception as error:
            if not self.recover(error):
                raise

    def recover(self, error: Exception) -> bool:
        """Go back to the trainer and say what failed. False if there is none to go back to."""
        self.note_fault(fault := messages.Fault.of(error))
        if self._set_aside:
            self.answer(messages.Answer(False))
        if not self.trainer.snapshot:
            return False
        self.dialog = None
        self.trainer.say(fault.message, "error")
        return True

    def queue(self, event: events.Event) -> None:
        """Input waits its turn, unless a key interrupts a slow command or quits during loading."""
        snapshot, key = self.trainer.snapshot, _name_of(event)
        typing = key in ("escape", "q") and any(map(_starts_typing, self._keys))
        if self.dialog or not isinstance(event, events.Key):
            self._keys.append(event)
        elif key in ("escape", "q") and snapshot and snapshot.searching and not typing:
            self.do(messages.Do("skip", quiet=True))  # The keys before it may be waiting for this.
            self._keys += [event] * (key == "q")
        elif key != "q" and self.trainer.interruptible:
            self._keys.clear()
            self.do(messages.Do("pause"))
        elif key != "q" or snapshot or typing:
            self._keys.append(event)
        else:
            self.quit()  # loading need not finish first

    def take_keys(self) -> None:
        """Give the canvas's screens their keys, as far as the first that is for a modal."""
        while not self.modal and (event := self.next_input()):
            with self.guarded():
                if isinstance(event, events.Paste):
                    self.on_canvas.paste(event.text)
                elif isinstance(event, events.Key):  # a click was meant for a modal, now closed
                    self.on_canvas.press(_name_of(event))

    def next_input(self) -> events.Event | None:
        """Take the oldest input off the queue, if the screen on top is ready for it."""
        if self._keys and self._is_ready_for(_name_of(self._keys[0])):
            return self._keys.popleft()
        return None

    def _is_ready_for(self, key: str) -> bool:
        if self._set_aside:  # the worker is waiting for an answer, so no key may wait for it
            return True
        snapshot = self.trainer.snapshot
        awaiting = snapshot and snapshot.handled < self._awaited and not self.trainer.loading
        if self._quitting or awaiting:
            return False
        return (self.dialog or self.trainer).can_take(key)

    def hear(self, news: Any) -> None:
        if isinstance(news, messages.Snapshot):
            (self._left_behind or self.trainer).update(news)
            if self._picture and self.trainer.caught_up and not news.pending:
                self._send_picture(self._picture)
        elif isinstance(news, messages.Loading):
            self.trainer.loading = news
        elif isinstance(news, messages.Opened):
            self.about, self.commands = news.about, news.commands
            self.has_opened, self._left_behind = True, None
        elif isinstance(news, messages.Completions):
            dialog = self._set_aside[1] if self._set_aside else self.dialog
            if isinstance(dialog, Dialog):
                dialog.offer(news)
        elif isinstance(news, messages.Ask):
            self._carry_out(news.name, news.argument)
        elif isinstance(news, messages.Fault):
            self.note_fault(news)
        elif isinstance(news, messages.Failed) and self._left_behind:
            self.trainer, self._left_behind = self._left_behind, None
            self._keys.clear()
            self.open_dialog(*self._chosen_in, news.message)
        else:
            self.failure = news.message if isinstance(news, messages.Failed) else ""
            self._app.exit(return_code=self._app.return_code or 0)

    def _carry_out(self, name: str, argument: Any) -> None:
        if name == "quit":
            self.quit()
        elif name == "source":
            self.open_source(argument)
        elif name == "theme":
            light = argument == "light" if argument else not self.palette.appearance.light
            self._app.set_light(light)
        elif name == "allow" and self._quitting:
            self._link.send(messages.Answer(False))
        elif name == "screenshot":
            self._picture = argument  # it is taken once the panes have caught up
        else:
            if name == "allow":  # keys typed ahead were not meant as the answer
                self._set_aside, self._keys = (self._keys, self.dialog), deque()
            elif name == "unsaved":
                self._keys.clear()
                self._quitting = False
            self.open_dialog(name, *([argument] if argument else []))

    def _send_picture(self, picture: messages.Picture) -> None:
        from .drawing.svg import as_svg

        self._picture = None
        svg = as_svg(self.trainer.draw(*self._app.size), self.palette).encode()
        self.sent += 1
        self._link.send(replace(picture, svg=svg))


def _name_of(event: events.Event) -> str:
    """A character, or a name such as "space". A paste counts as ":", since it opens the prompt."""
    if isinstance(event, events.Key):
        return (event.is_printable and event.key != "space" and event.character) or event.key
    return ":" if isinstance(event, events.Paste) else ""


def _starts_typing(event: events.Event) -> bool:
    """Whether the letters that follow it are text, not keys."""
    key = _name_of(event)
    return key in ("ctrl+p", "ctrl+o") or (key in KEYS and KEYS[key].command.startswith(":"))
