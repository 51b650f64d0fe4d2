"""Compares a screen's text with the one on file. With STEPGRAD_RENEW set, it is filed instead."""

import difflib
import os
from contextlib import contextmanager
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "tui" / "snapshots"


@contextmanager
def snapshots(size):
    """Gives a function that takes a screen's name and lines. Differences are told at the end."""
    found = []
    yield lambda name, lines: found.append(_difference(f"{name}-{size[0]}x{size[1]}", lines))
    if any(found):
        cure = "If this is meant, run `python tests/tui/test_snapshots.py`."
        raise AssertionError("\n\n".join([*filter(None, found), cure]))


def _difference(name, lines):
    """How the screen differs from its snapshot, or nothing."""
    path, seen = FOLDER / f"{name}.txt", [line.rstrip() for line in lines]
    if os.environ.get("STEPGRAD_RENEW"):
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join(seen) + "\n", encoding="utf-8")
    filed = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return "\n".join(difflib.unified_diff(filed, seen, path.name, "the screen", lineterm="", n=1))
