"""Screens that open over the trainer and take the keys until they are closed."""

from typing import Any, Protocol

from textual.events import Event

from ..source import Source
from ..worker.messages import Answer, Completions
from .screen import Screen
from .trainer import TrainerHost, TrainerScreen


class DialogHost(TrainerHost, Protocol):
    """What a dialog asks of the app, beyond what the trainer's screen does."""

    trainer: TrainerScreen
    about: str  # the description of the open scenario
    commands: list[tuple[str, str, str]]  # the topic, usage and summary of each
    history: list[str]  # the lines typed at the prompt

    def queue(self, event: Event) -> None: ...

    def wake(self) -> None: ...

    def close_dialog(self) -> None: ...

    def complete(self, line: str) -> None: ...

    def open_source(self, source: Source, chosen_in: tuple[Any, ...] = ...) -> None: ...

    def answer(self, answer: Answer, then_quit: bool = False) -> None: ...

    def quit_without_saving(self) -> None: ...


class Dialog(Screen):
    """One that is drawn on the canvas, as the `:` prompt is. The others are each a `Modal`."""

    def __init__(self, host: DialogHost) -> None:
        self.host = host

    def offer(self, completions: Completions) -> None:
        """Take the worker's answer to `DialogHost.complete`."""
