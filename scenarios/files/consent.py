"""What the user has agreed to, kept between uses of stepgrad: their yeses, and their seals.

A seal is a code that says "this user could read this file when stepgrad wrote this text". Only
the secret in their state folder makes it, so a file from someone else cannot carry a valid one.
"""

import hashlib
import hmac
import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

from .folders import state_folder
from .paths import write_cache

_COMMENT = "# This line lets you, and no one else, read the files named here with no question: "
_SEAL_LINE = re.compile(rf"^{re.escape(_COMMENT)}([0-9a-f ]*)$", re.MULTILINE)


def store_yes(asker: Path, path: Path) -> None:
    write_cache(_yes(asker, path), os.fsencode(f"{asker} may read {path}\n"))


def said_yes(asker: Path, path: Path) -> bool:
    return os.path.isfile(_yes(asker, path))


def _yes(asker: Path, path: Path) -> Path:
    name = hashlib.sha256(os.fsencode(f"{asker}\0{path}")).hexdigest()
    return state_folder() / "allowed" / name


def seal(path: Path, subject: bytes) -> str | None:
    """Make the seal for a file and a text. Give None if there is nowhere to keep the secret."""
    file = state_folder() / "allowed" / "secret"
    if not os.path.exists(file):
        write_cache(file, secrets.token_bytes(32))
    with suppress(OSError):
        message = subject + b"\0" + os.fsencode(path)
        return hmac.new(file.read_bytes(), message, "sha256").hexdigest()[:20]
    return None


def with_seals(toml: str, seals: list[str]) -> str:
    """Seals go in a comment, so that they stay with a scenario when it is edited or moved."""
    bare = _SEAL_LINE.sub("", toml).rstrip()
    return f"{bare}\n\n{_COMMENT}{' '.join(seals)}\n" if seals else toml


def seals_in(toml: str) -> list[str]:
    return [seal for line in _SEAL_LINE.findall(toml) for seal in line.split()]
