"""A Textual app that suits the terminal it finds: its colours, its characters and its link."""

import os
import signal
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

from rich.console import COLOR_SYSTEMS
from textual.app import App
from textual.binding import Binding, BindingType
from textual.filter import LineFilter

from .filters import filters_for
from .look import Look
from .palette import Palette, palette_for

if sys.platform != "win32":
    from .driver import DiffDriver

_COLOUR_SYSTEMS = {"truecolor": "truecolor", "256": "256", "16": "standard", "none": "standard"}
_FASTEST_FRAME, _SLOWEST_FRAME = 1 / 20, 1 / 2


class TerminalApp(App[Any]):
    """`fps` sets the frame rate and lifts the byte budget. `plain_driver` is Textual's own."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", f"leave({128 + signal.SIGINT})", show=False, priority=True, system=True),
        Binding("ctrl+z", "suspend_process", show=False, priority=True, system=True),
    ]

    def __init__(self, look: Look, fps: float | None = None, plain_driver: bool = False) -> None:
        super().__init__()
        self.fps = fps
        self.palette: Palette = palette_for(look)
        self._leaving = False
        if sys.platform != "win32" and not plain_driver and os.isatty(0):
            self.driver_class = DiffDriver
        self.console._color_system = COLOR_SYSTEMS[_COLOUR_SYSTEMS[look.depth]]
        self.no_color = look.depth == "none"
        self.animation_level = "none"  # Smooth scrolling only costs bytes.
        self._use_theme()

    def set_light(self, light: bool) -> None:
        self.palette = palette_for(replace(self.palette.look, light=light))
        self._use_theme()
        for screen in self.screen_stack:
            screen.query("*").refresh()

    def frame_delay(self) -> float:
        """The seconds to wait before drawing an animation's next frame."""
        if self.fps:
            return 1 / self.fps
        if sys.platform != "win32" and isinstance(self._driver, DiffDriver):
            return min(max(self._driver.lag(), _FASTEST_FRAME), _SLOWEST_FRAME)
        return _FASTEST_FRAME

    def leave(self, status: int) -> None:
        """Called at most once: on Ctrl+C, SIGINT, SIGTERM or a hang-up, with 128 + the signal."""
        self.exit(return_code=status)

    def action_leave(self, status: int) -> None:
        if not self._leaving:
            self._leaving = True
            self.leave(status)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return filters_for(self.palette)

    def _use_theme(self) -> None:
        self.register_theme(self.palette.theme)
        self.theme = self.palette.theme.name
