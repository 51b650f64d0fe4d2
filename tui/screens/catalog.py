"""Every dialog's class, by name.

Each is imported only when it is first opened, since loading them all would delay the first frame.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .dialog import Dialog
    from .modal import Modal


def dialog_class(name: str) -> Callable[..., Dialog | Modal]:
    match name:
        case "allow":
            from .questions import AllowScreen as found
        case "answer":
            from .answer import AnswerScreen as found
        case "command":
            from .command import CommandScreen as found
        case "command search":
            from .command_search import CommandSearchScreen as found
        case "confirm":
            from .questions import ConfirmScreen as found
        case "files":
            from .files import FilesScreen as found
        case "help":
            from .help import HelpScreen as found
        case "open":
            from .picker import PickerScreen as found
        case "settings":
            from .settings import SettingsScreen as found
        case "target":
            from .target import TargetScreen as found
        case "unsaved":
            from .questions import UnsavedScreen as found
        case _:
            raise KeyError(name)
    return found
