"""Writes JSON Lines, which unlike our CSV never alters the user's text."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any, TextIO


def write_jsonl(rows: Iterable[Sequence[Any]], out: TextIO) -> None:
    """The first row has the names. All but ASCII is escaped, so no terminal finds a command."""
    rows = iter(rows)
    names = next(rows)
    for row in rows:
        cells = (None if isinstance(c, float) and not math.isfinite(c) else c for c in row)
        out.write(json.dumps(dict(zip(names, cells, strict=True))) + "\n")
