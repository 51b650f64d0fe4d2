"""What the user's terminal can show, read from the environment."""

import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Depth = Literal["truecolor", "256", "16", "none"]

# SSH drops COLORTERM but keeps TERM, and these terminals all have 24-bit colour.
_TRUECOLOR_TERMS = ("alacritty", "foot", "ghostty", "kitty", "wezterm", "-direct")
# The Linux console's font has at most 512 characters: no braille, and few blocks, lines or marks.
_SMALL_FONT_TERMS = re.compile(r"\b(linux|vt\d+)\b")


@dataclass(frozen=True)
class Appearance:
    depth: Depth = "truecolor"
    light: bool = False
    ascii: bool = False


def detect(
    environ: Mapping[str, str],
    *,
    theme: Literal["dark", "light"] | None = None,
    ascii: bool | None = None,
) -> Appearance:
    """The appearance for this environment. `theme` and `ascii` are the user's choices, if any."""
    return Appearance(
        depth=_depth(environ),
        light=_has_light_background(environ) if theme is None else theme == "light",
        ascii=not _shows_unicode(environ) if ascii is None else ascii,
    )


def _depth(environ: Mapping[str, str]) -> Depth:
    term = environ.get("TERM", "")
    if environ.get("NO_COLOR"):
        return "none"
    # GNU screen hands on the outer terminal's COLORTERM, but not its colours.
    if environ.get("COLORTERM") in ("truecolor", "24bit") and "STY" not in environ:
        return "truecolor"
    if any(name in term for name in _TRUECOLOR_TERMS) or (sys.platform == "win32" and not term):
        return "truecolor"
    return "256" if "256color" in term else "16"


def _has_light_background(environ: Mapping[str, str]) -> bool:
    """COLORFGBG ends with the background's ANSI number, as in `0;15`."""
    background = environ.get("COLORFGBG", "").rpartition(";")[2]
    return background in ("7", "9", "10", "11", "12", "13", "14", "15")


def _shows_unicode(environ: Mapping[str, str]) -> bool:
    if _SMALL_FONT_TERMS.search(environ.get("TERM", "")):
        return False
    if sys.platform == "win32":
        return True
    ctype = environ.get("LC_CTYPE")
    if ctype in ("C.UTF-8", "C.utf8") and _is_pythons_own_ctype():
        ctype = None
    locale = environ.get("LC_ALL") or ctype or environ.get("LANG", "")
    return "utf8" in locale.lower().replace("-", "")


def _is_pythons_own_ctype() -> bool:
    """In the C locale, Python sets LC_CTYPE itself."""
    if sys.platform == "linux":  # This file has the environment as it was when Python started.
        with suppress(OSError):
            return b"\0LC_CTYPE=" not in b"\0" + Path("/proc/self/environ").read_bytes()
    return bool(sys.flags.utf8_mode)  # It turns this on too, but from Python 3.15 it always does.
