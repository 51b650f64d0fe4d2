"""Every pane: each module here that defines PANE. Its widget has the same name, in tui/panes."""

from importlib import import_module
from pkgutil import iter_modules

from . import __path__ as folder
from .pane import Pane

_NAMES = [
    found.name
    for found in iter_modules(folder)
    if found.name not in ("catalog", "layout", "status")
]
PANES: dict[str, Pane] = {
    name: pane
    for name in _NAMES
    if (pane := getattr(import_module(f".{name}", __package__), "PANE", None))
}
