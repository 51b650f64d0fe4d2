"""The two folders in which stepgrad keeps files of its own. Nothing else chooses them."""

import os
from pathlib import Path

import platformdirs


def state_folder() -> Path:
    """For what cannot be made again, such as the automatic saves."""
    return _chosen("XDG_STATE_HOME") or platformdirs.user_state_path("stepgrad")


def cache_folder() -> Path:
    """For what can be downloaded or computed again."""
    return _chosen("XDG_CACHE_HOME") or platformdirs.user_cache_path("stepgrad")


def _chosen(variable: str) -> Path | None:
    """The variables work on every platform, though platformdirs ignores them on Windows."""
    parent = os.environ.get(variable, "").strip()
    return Path(parent, "stepgrad") if parent else None
