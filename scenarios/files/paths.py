"""Finds a file by the name that a user gave, and writes one whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ...engine.errors import UserError


def located(name: str, folder: Path = Path()) -> Path:
    """`~` is the home folder. A name such as `~draft.csv` is left as it is."""
    if "\0" in name:
        raise UserError(f"{name!r} cannot be a file's name. Remove the null character.")
    return folder / os.path.expanduser(name)


def make_private_folder(folder: Path) -> None:
    """For a folder within stepgrad's own, which is made private too if it is new."""
    try:
        for made in (folder.parent, folder):
            made.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"Cannot write in {folder}: {error.strerror}.") from None


def write_cache(path: Path, content: bytes) -> None:
    """The file is private, since it comes from the user's text. A failure only costs time."""
    with suppress(OSError, UserError):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        write_whole(path, content, private=True)


def write_whole(path: Path, content: bytes, private: bool = False) -> None:
    """Files that users name go through a `Writer`."""
    with replacing(path, private) as file:
        file.write(content)


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """What is written takes the file's place only at the end. A failure leaves it as it was."""
    draft = path.parent / f".{secrets.token_hex(6)}.stepgrad"
    try:
        if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
            with path.open("wb") as file:
                yield file
            return
        path = path.resolve()
        draft = path.with_name(draft.name)
        mode = 0o600 if private else 0o666
        if path.exists():
            mode = path.stat().st_mode & (0o700 if private else 0o777)
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise UserError(f"Cannot write {path}: {cause}. Nothing was changed.") from None
    finally:
        with suppress(OSError, ValueError):
            draft.unlink()
