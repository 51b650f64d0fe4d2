"""A Textual app that suits the terminal it finds: its colours, its characters and its link."""

import os
import signal
import sys
import traceback
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from rich.console import COLOR_SYSTEMS
from textual import screen
from textual.app import App
from textual.binding import Binding, BindingType
from textual.filter import LineFilter

from .appearance import Appearance
from .filters import filters_for
from .pacing import is_local
from .palette import Palette, palette_for

if sys.platform != "win32":
    from .driver import DiffDriver

_COLOUR_SYSTEMS = {"truecolor": "truecolor", "256": "256", "16": "standard", "none": "standard"}
_LOCAL_FRAME, _REMOTE_FRAME, _SLOWEST_FRAME = 1 / 40, 1 / 20, 1 / 2

# Frames are paced here, so Textual's own limit of 60 a second would only make a key wait.
screen.UPDATE_PERIOD = 1 / 500  # pyright: ignore[reportAttributeAccessIssue]


class TerminalApp(App[Any], inherit_bindings=False):
    """`fps` sets the frame rate and lifts the byte budget. `plain_driver` is Textual's own."""

    ALLOW_SELECT = False  # the terminal's own selection works everywhere, with Shift
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", f"leave({128 + signal.SIGINT})", show=False, priority=True, system=True),
        Binding("ctrl+z", "suspend_process", show=False, priority=True, system=True),
    ]

    def __init__(
        self, appearance: Appearance, fps: float | None = None, plain_driver: bool = False
    ) -> None:
        self.palette: Palette = palette_for(appearance)  # the stylesheet's variables come from it
        super().__init__()
        self.fps = fps
        self.animation_level = "none"  # every frame of an animation would have to cross the link
        self._disable_tooltips = self._disable_notifications = True  # two widgets on each screen
        self.fault = ""
        """The traceback, if the app has crashed."""
        self._fastest = _LOCAL_FRAME if is_local(os.environ) else _REMOTE_FRAME
        if sys.platform != "win32" and not plain_driver and os.isatty(0):
            driver: Any = partial(DiffDriver, paced_by_user=bool(fps), leave=self.action_leave)
            self.driver_class = driver
        self.console._color_system = COLOR_SYSTEMS[_COLOUR_SYSTEMS[appearance.depth]]
        self.no_color = appearance.depth == "none"
        self._use_theme()

    def set_light(self, light: bool) -> None:
        self.palette = palette_for(replace(self.palette.appearance, light=light))
        self._use_theme()
        self.screen.query("*").refresh()

    def frame_delay(self) -> float:
        """The seconds to wait before drawing an animation's next frame."""
        if self.fps:
            return 1 / self.fps
        if sys.platform != "win32" and isinstance(self._driver, DiffDriver):
            return min(max(self._driver.lag(), self._fastest), _SLOWEST_FRAME)
        return self._fastest

    def action_leave(self, status: int) -> None:
        """Exit after a signal or a hang-up. If there are several, the first sets the status."""
        self.exit(return_code=self.return_code or status)

    def get_theme_variable_defaults(self) -> dict[str, str]:
        """The palette's colours, for stylesheets."""
        colours, ansi = self.palette.colours, self.palette.theme.ansi
        named = {
            "lit": colours.accent, "faint": colours.dim, "line": colours.border,
            "caution": colours.warning, "fault": colours.bad, "selection": colours.selection,
        }  # fmt: skip
        variables = {name: "ansi_" * ansi + colour for name, colour in named.items()}
        return variables | {"selection-style": "reverse" if ansi else "bold"}

    def get_line_filters(self) -> Sequence[LineFilter]:
        return filters_for(self.palette)

    def _fatal_error(self) -> None:
        """Textual's own report fills many screens with local variables, and so with users' data."""
        self.fault = traceback.format_exc()
        self._close_messages_no_wait()

    def _use_theme(self) -> None:
        self.register_theme(self.palette.theme)
        self.theme = self.palette.theme.name
