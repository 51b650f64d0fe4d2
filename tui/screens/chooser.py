"""A list that narrows as one types, with a card that describes the highlighted entry."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, Generic, NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Label, Static
from textual.widgets.option_list import Option

from ..drawing.border import Keys
from .content import BAD, KEY, TITLE, hints, plain
from .dialog import DialogHost
from .modal import Modal
from .widgets import Field, Menu

T = TypeVar("T")
_MOVES = {
    "up": "cursor_up", "down": "cursor_down", "pageup": "page_up", "pagedown": "page_down",
    "home": "first", "end": "last",
}  # fmt: skip


class Card(NamedTuple):
    title: str
    text: Content


def has_words(text: str, typed: str) -> bool:
    """Whether each word that was typed is somewhere in the text."""
    return all(word in text.casefold() for word in typed.casefold().split())


class Chooser(Modal, Generic[T]):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key, f"move('{move}')", priority=True) for key, move in _MOVES.items()),
        Binding("enter", "choose", priority=True),
        Binding("escape", "close"),
    ]
    PLACEHOLDER: ClassVar[str] = "type to search"
    ONE_CLICK: ClassVar[bool] = False

    def __init__(self, host: DialogHost, text: str = "") -> None:
        super().__init__(host)
        self.field, self.menu = Field(text, self.PLACEHOLDER), Menu(self.ONE_CLICK)
        self.card = Static(id="card")
        self._listed: list[T | None] = []  # the entry on each line of the menu; None is a heading
        self._listed_for: str | None = None  # what had been typed when the menu was filled

    # What each chooser defines

    def find(self, typed: str) -> Sequence[T]:
        raise NotImplementedError

    def group_of(self, entry: T) -> str:
        return ""

    def line_of(self, entry: T) -> Content:
        raise NotImplementedError

    def card_of(self, entry: T | None) -> Card:
        """None means that nothing matches, as it does for `choose`."""
        raise NotImplementedError

    def choose(self, entry: T | None) -> None:
        raise NotImplementedError

    # What they share

    @property
    def highlighted(self) -> T | None:
        return None if self.menu.highlighted is None else self._listed[self.menu.highlighted]

    def search(self) -> ComposeResult:
        yield Horizontal(Label(plain("> ", KEY)), self.field, id="search")
        yield self.menu

    def body(self) -> ComposeResult:
        yield from self.search()
        yield self.card

    def fill(self) -> None:
        options: list[Option] = []
        self._listed, self._listed_for, group = [], self.field.value, ""
        for entry in self.find(self.field.value):
            if self.group_of(entry) != group:
                group = self.group_of(entry)
                options.append(Option(plain(group, TITLE), disabled=True))
                self._listed.append(None)
            options.append(Option(self.line_of(entry)))
            self._listed.append(entry)
        self.menu.set_options(options).refresh()
        self.menu.action_first()
        self.describe()

    def describe(self) -> None:
        self.show_card(self.card_of(self.highlighted))

    def show_card(self, card: Card) -> None:
        self.card.border_title = plain(card.title)
        self.card.update(card.text, layout=False)

    def on_mount(self) -> None:
        self.fill()

    def on_input_changed(self) -> None:
        if self.field.value != self._listed_for:
            self.fill()

    def on_option_list_option_highlighted(self) -> None:
        self.describe()

    def on_option_list_option_selected(self) -> None:
        self.action_choose()

    def action_move(self, move: str) -> None:
        if self._listed:
            getattr(self.menu, f"action_{move}")()

    def action_choose(self) -> None:
        self.choose(self.highlighted)


class FullChooser(Chooser[T]):
    """One of the screens that lead to opening something. Each fills the terminal."""

    OPAQUE = True

    def __init__(self, host: DialogHost, text: str = "", fault: str = "") -> None:
        """`fault` says why the last choice could not be opened. It stays until the next key."""
        super().__init__(host, text)
        self._fault = fault

    def banner(self) -> str:
        raise NotImplementedError

    def keys(self) -> Keys:
        return self.KEYS

    def frame(self) -> ComposeResult:
        yield Horizontal(Label(" stepgrad ", id="badge"), Static(plain(self.banner())), id="top")
        with Vertical(id="middle"):
            with Vertical(id="box") as box:
                box.border_title = plain(self.HEADING)
                yield from self.search()
            yield self.card
        yield Static(hints(self.keys()), id="keys")

    def show_keys(self) -> None:
        self.query_one("#keys", Static).update(hints(self.keys()), layout=False)

    def before_input(self) -> None:
        if self._fault:
            self._fault = ""
            self.describe()

    def describe(self) -> None:
        self.card.set_class(bool(self._fault), "fault")
        if self._fault:
            self.show_card(Card("It could not be opened", plain(self._fault, BAD, lines=True)))
        else:
            super().describe()
