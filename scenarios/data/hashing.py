"""The hash by which a saved run knows its data again.

Run files store it, so what goes into it, and in what order, must never change.
"""

import hashlib
from collections.abc import Sequence

from ...engine.debugger.work import Work
from ...engine.features.template import Template
from .data_cache import Examples

NO_DATA_HASH = hashlib.sha256().hexdigest()


def hash_data(examples: Examples, templates: Sequence[Template]) -> Work[str]:
    """It covers only what training sees: the cells read, the labels, the split and row weights."""
    digest, table = hashlib.sha256(), examples.raw_data.table
    named = (template.reads() or table.columns for template in templates if template.enabled)
    for name in dict.fromkeys(name for names in named for name in names):
        texts = table.texts(name)
        # This is the hash of all the texts with a null between each two, made a few at a time.
        for start in range(0, len(texts), 1000):
            joined = "\0" * bool(start) + "\0".join(texts[start : start + 1000])
            digest.update(joined.encode("utf-8", "replace"))
            yield start / len(texts)
    for array in (examples.labels, *examples.splits.values()):
        digest.update(array.astype("<f8" if array.ndim == 1 else "u1").tobytes())
    if examples.row_weights is not None:
        digest.update(examples.row_weights.astype("<f8").tobytes())
    return digest.hexdigest()
