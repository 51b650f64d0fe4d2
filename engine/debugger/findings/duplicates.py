"""Held-out rows that are copies, or near copies, of training rows. They test only the memory."""

import numpy as np

from ..work import Work, part
from .copies import find_copies
from .evidence import Evidence
from .finding import Finding, Kind, Remedy
from .phrases import percent
from .remedies import without_rows

PROBED = 100  # the most rows of each held-out split that are looked up
SHARE, FEWEST = 0.08, 4  # Fewer copies than this hardly move a score.
NEAR_SHARE = 0.15  # Real tables have some rows that are nearly alike, such as a repeated test.


def check(evidence: Evidence) -> Work[Finding | None]:
    probes = {split: evidence.sample(split, PROBED) for split in ("validation", "test")}
    probed = np.concatenate(list(probes.values()))
    copies = yield from find_copies(evidence, probed, only_if_many=True)
    shares = {}
    for split, rows in probes.items():
        if count := sum(row in copies for row in rows.tolist()):
            shares[split] = count, len(rows)
    if not any(count >= max(SHARE * size, FEWEST) for count, size in shares.values()):
        return None
    amounts = []
    for split, (count, size) in shares.items():
        is_whole = size == len(evidence.dataset.splits[split])
        amount = f"{count} of the {size}" if is_whole else f"about {percent(count / size)} of the"
        amounts.append(f"{amount} {split} rows")
    # A validation row makes the better example, since test rows are hidden until asked for.
    row = min(copies.keys() & set(probes["validation"].tolist()) or copies)
    original = copies[row][0]
    equal = [_are_equal(evidence, held, found[0]) for held, found in list(copies.items())[:12]]
    is_exact, largest = all(equal), max(count / size for count, size in shares.values())
    if largest < NEAR_SHARE and largest * np.mean(equal) < SHARE and not evidence.columns.texts:
        return None
    said = " and ".join(amounts)
    message = (
        f"{said[0].upper()}{said[1:]} are {'copies' if is_exact else 'copies or near copies'} of "
        f"training rows, as example {row + 1} is of {original + 1}. The model can get those right "
        "from memory, so the scores promise too much."
    )
    return Finding("duplicates", message, rows=(original, row))


def _are_equal(evidence: Evidence, one: int, other: int) -> bool:
    table = evidence.dataset.table.take(np.array([one, other]))
    return all(len(set(table.texts(name))) == 1 for name in evidence.dataset.pipeline.reads)


def remedies(evidence: Evidence, finding: Finding) -> Work[list[Remedy]]:
    """The held-out rows stay as they are, so that the scores before and after can be compared."""
    splits = evidence.dataset.splits
    yield from part(evidence.read_data(), 0, 0)
    copies = yield from find_copies(
        evidence, np.concatenate([splits["validation"], splits["test"]])
    )
    rows = {row for found in copies.values() for row in found}
    if len(rows) == len(splits["train"]):
        return []
    return without_rows(evidence, rows, "that have a held-out copy")


KIND = Kind(
    "duplicates",
    check,
    remedies,
    of_data=True,
    why_lower="the model can no longer answer held-out rows from memory",
)
