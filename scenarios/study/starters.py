"""The starter files: ops whose backward rules are left for a student to write."""

from pathlib import Path

from ...engine.errors import UserError
from ..builtin import LIBRARY


def copy_starters(folder: Path) -> dict[Path, bool]:
    """Copy those that the folder lacks. It gives each file, in order, and whether it is new."""
    copied = {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for source in sorted((LIBRARY / "starters").glob("*.py")):
            path = folder / source.name
            try:
                with path.open("xb") as file:  # "x" never opens a file that is there already.
                    file.write(source.read_bytes())
                copied[path] = True
            except FileExistsError:
                copied[path] = False
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error.strerror}. Name another.") from None
    return copied
