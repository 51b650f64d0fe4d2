"""Large results, kept in the cache folder under a hash of all that they were made from."""

import hashlib
import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from ...engine.arrays import Array
from ..files.folders import cache_folder
from ..files.paths import write_cache

MOST_RESULTS = 8  # Past this many, those used longest ago are removed.
_TEMPLATES = Path(__file__).parents[2] / "engine" / "features"


def cached(content: object, make: Callable[[], dict[str, Array]]) -> dict[str, Array]:
    digest = hashlib.sha256(ascii(content).encode())
    # The templates' code is hashed too, since another version may give another result.
    for source in sorted(_TEMPLATES.rglob("*.py")):
        digest.update(source.read_bytes())
    folder = cache_folder() / "features"
    path = folder / f"{digest.hexdigest()}.npz"
    with suppress(OSError, ValueError, EOFError, BadZipFile), path.open("rb") as file:
        arrays = dict(np.load(file, allow_pickle=False))
        path.touch()
        return arrays
    arrays, buffer = make(), io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    write_cache(path, buffer.getvalue())
    with suppress(OSError):  # another copy may be clearing them too
        for old in sorted(folder.glob("*.npz"), key=lambda kept: kept.stat().st_mtime)[
            :-MOST_RESULTS
        ]:
            old.unlink()
    return arrays
