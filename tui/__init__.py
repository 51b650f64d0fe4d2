"""The command line and the terminal UI. From Python, `open_ui(trainer)` opens the UI."""

# This runs before the command line can handle Ctrl+C, so it imports nothing, not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from .launch import open_ui

__all__ = ["open_ui"]


def __getattr__(name: str) -> object:
    if name != "open_ui":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .launch import open_ui  # on demand, so that `stepgrad --help` stays instant

    return open_ui
