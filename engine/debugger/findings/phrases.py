"""The pieces that the messages of findings share."""

from collections.abc import Sequence

from ...arrays import Rows

SHOWN = 3  # how many rows, columns or units a message names


def listed(names: Sequence[str]) -> str:
    """Such as "a, b and c", or "a, b, c and 4 more"."""
    if len(names) > SHOWN + 1:
        names = [*names[:SHOWN], f"{len(names) - SHOWN:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def first_rows(rows: Rows) -> tuple[int, ...]:
    return tuple(rows[:SHOWN].tolist())


def examples(rows: Sequence[int]) -> str:
    """Rows by the numbers that users know them by."""
    return f"example{'s' * (len(rows) > 1)} {listed([str(row + 1) for row in rows])}"


def percent(share: float) -> str:
    """Rounding never hides the difference between all, or none, and nearly so."""
    digits = 0 if 0.095 <= share <= 0.985 or share in (0, 1) else 1
    return f"{min(share, 0.999) if share < 1 else share:.{digits}%}"
