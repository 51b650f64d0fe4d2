"""Guesses the size of a language model, and how long to train it, from the size of its text.

The aim is the best model that trains in about a minute. Time is reckoned from shapes and never
from a clock, so the same text gets the same model on every machine.
"""

from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Rows
from ...engine.features.text.next_token import TEXT, Vocabulary
from ...engine.features.text.units import numbered
from ...engine.figures import counted
from ..data.raw_data import RawData
from ..format.schema import Data
from .defaults import Guess

BUDGET = 42e6  # microseconds for the updates, which leaves time to read the text and to report
# Microseconds in an update: for a block, a unit at a token, a multiplication, a score and a weight.
BLOCK, VALUE, PRODUCT, SCORE, WEIGHT = 350, 0.03, 0.00006, 0.002, 0.004
TOKENS_IN_A_BATCH = 512
FEWEST_UPDATES = 20  # in an epoch, if the text has the rows for it
MOST_EPOCHS = 20  # By then any model has learned what it can, and starts to learn by heart.
LONGEST_RUN = 400  # updates, below which a tiny text gets more epochs than that
FEW_TOKENS = 200  # A vocabulary this small is kept whole, however rare some of its tokens are.
VOCABULARIES = (20_000, 10_000, 5000, 2000, 1000)


class Size(NamedTuple):
    width: int
    blocks: int
    least_text: int  # It has too many weights for fewer training tokens than this.

    def update_cost(self, tokens: float, context: float, vocabulary: int) -> float:
        width = self.width
        products = self.blocks * (12 * width + 2 * context) * width + width * vocabulary
        for_a_token = self.blocks * width * VALUE + products * PRODUCT + vocabulary * SCORE
        weights = width * (12 * self.blocks * width + vocabulary)
        return self.blocks * BLOCK + tokens * for_a_token + weights * WEIGHT


SIZES = (Size(96, 2, 600_000), Size(64, 2, 60_000), Size(48, 2, 15_000), Size(32, 1, 0))


def guess_for_text(raw_data: RawData, rows: Rows, data: Data) -> Guess:
    """`rows` are those for training."""
    lines = not raw_data.is_stream
    read = numbered(raw_data.table.take(rows).texts(TEXT), data.unit)
    counts, length = np.bincount(read.indices), float(read.lengths.mean()) + lines
    batch = max(1, min(round(TOKENS_IN_A_BATCH / length), len(rows) // FEWEST_UPDATES))
    per_epoch = -(-len(rows) // batch)

    # A token that is seen once teaches little. Without them, <unseen> is learned too.
    min_count = 2 if len(counts) > FEW_TOKENS and (counts > 1).sum() > FEW_TOKENS / 2 else 1
    wanted = int((counts >= min_count).sum()) + 2
    sizes = [size for size in SIZES if len(rows) * length >= size.least_text]

    def epoch_cost(size: Size, vocabulary: int) -> float:
        return per_epoch * size.update_cost(batch * length, length, vocabulary)

    # The vocabulary is cut only as far as it must be, for one pass by the smallest model.
    choices = [min(wanted, most) for most in VOCABULARIES]
    vocabulary = next((v for v in choices if 2 * epoch_cost(sizes[-1], v) <= BUDGET), choices[-1])
    size = next((s for s in sizes if epoch_cost(s, vocabulary) <= BUDGET), sizes[-1])
    most_epochs = max(MOST_EPOCHS, LONGEST_RUN // per_epoch)
    epochs = int(np.clip(round(BUDGET / epoch_cost(size, vocabulary)), 1, most_epochs))

    # With many tokens the vectors are most of the weights, so the output shares them.
    vectors = {"tied": True} if vocabulary > FEW_TOKENS else {"scale": 0.3}
    model: dict[str, Any] = {
        "encoder": [
            {"kind": "embedding", "size": size.width} | vectors,
            {"kind": "position"},
            {"kind": "transformer", "blocks": size.blocks, "heads": 4},
        ],
        "dtype": "float32",
    }
    train: dict[str, Any] = {
        "optimizer": "adamw",
        "rate": 0.005,
        # The weights fade over about three epochs, so a short text is not learned by heart.
        "weight_decay": round(0.1 + 60 / max(per_epoch, FEWEST_UPDATES), 2),
        "schedule": "linear",
        "warmup": min(100, epochs * per_epoch // 10),
        "batch": batch,
        "epochs": epochs,
    } | ({"group_by_length": True} if lines else {})
    template = Vocabulary(
        min_count=min_count, max_features=vocabulary if vocabulary < wanted else None
    )
    return Guess([template], model, train, {}, [_how_it_is_read(raw_data, data)])


def _how_it_is_read(raw_data: RawData, data: Data) -> str:
    rows, other = len(raw_data.table), "characters" if data.unit == "words" else "words"
    how = f"as {counted(rows, 'line')}. For one stream: --set data.lines=false"
    if raw_data.is_stream:
        how = f"as a stream of {counted(rows, 'window')}. For lines: --set data.lines=true"
    return f"The text is read by {data.unit}, {how}. For {other}: --set data.unit={other}"
