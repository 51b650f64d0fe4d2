"""Features for choosing a message's parent: one row of them for each candidate.

Candidate 0 is the message itself, which stands for "it starts a new conversation". Candidate k is
the message k positions before it in the same log.
"""

from __future__ import annotations

from typing import Annotated, Any, Literal, get_args

import numpy as np
from msgspec import Meta, field

from ... import limits
from ...arrays import Array, Rows
from ...data.inputs import Inputs
from ...data.table import Table
from ..template import Fitted, Resources, Template, Training
from .digest import Digest, digest
from .log import ChatLog, Layout
from .messages import TRAITS
from .pairs import PAIRS, Pairs

Group = Literal[
    "distance", "time", "speakers", "mentions", "history", "words", "form", "cues", "later"
]
ABSENT = -1e9  # Added to the score of a candidate that does not exist, to make its probability 0.
# Each trait gives three features. "new" is the message's own trait, on candidate 0. "reply" is the
# same, on every other candidate. "parent" is the candidate's trait.
ROLES = ("new", "reply", "parent")


class Chat(Template, frozen=True, tag="chat"):
    """How a message stands to each of the earlier ones that it may reply to."""

    # "later" looks at what was said after the message, so it must be asked for.
    groups: Annotated[list[Group], Meta(min_length=1)] = field(
        default_factory=lambda: [group for group in get_args(Group) if group != "later"]
    )
    bots: list[str] = []
    layout: Layout = Layout()  # A scenario fills this in from [data.chat].

    @property
    def label(self) -> str:
        return f"chat of {self.layout.text}"

    def reads(self) -> list[str]:
        return [self.layout.text, self.layout.speaker, self.layout.time]

    def fit(self, table: Table, training: Training, resources: Resources) -> tuple[Fitted, Inputs]:
        inputs = self._candidates(table, resources)
        return Fitted(inputs.names), inputs

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> Inputs:
        return self._candidates(table, resources)

    def stages(self, row: Table, fitted: Fitted, resources: Resources) -> list[tuple[str, str]]:
        among = f"itself and the {self.layout.window} messages before it"
        return [("candidates", f"{among}; each value shown is the largest among them")]

    def blank_row(self, fitted: Fitted) -> Inputs:
        return Blank(len(fitted.names), self.layout.window + 1)

    def _candidates(self, table: Table, resources: Resources) -> Candidates:
        require_room(table, self.layout)
        log = ChatLog(table, self.layout)
        return Candidates(log, digest(table, log, self.bots, self.groups, resources), self.groups)


def require_room(table: Table, layout: Layout) -> None:
    cure = "Lower data.chat.window, or use fewer messages."
    limits.require(len(table) * layout.window, limits.CELLS, "pairs of messages", cure)


def _chosen(by_group: dict[str, dict[str, Any]], groups: list[Group]) -> dict[str, Any]:
    return {
        name: make
        for group, features in by_group.items()
        if group in groups
        for name, make in features.items()
    }


class Blank(Inputs):
    """Candidates whose features are all zero, from which a model can take its shape."""

    def __init__(self, width: int, candidates: int) -> None:
        self.active = self.width = width
        self.candidates = candidates

    def block(self, rows: Rows) -> Array:
        return np.zeros((len(rows) * self.candidates, self.width))

    def extra(self, name: str, rows: Rows) -> Array:
        return np.zeros((len(rows), self.candidates))


class Candidates(Inputs):
    """x has a row for each candidate of each message, and is computed one batch at a time."""

    def __init__(self, log: ChatLog, digest: Digest, groups: list[Group]) -> None:
        self.log, self._digest, self._traits = log, digest, digest.traits
        pairs, traits = _chosen(PAIRS, groups), _chosen(TRAITS, groups)
        self._pairs = list(pairs.values())
        self._traits_as: dict[np.dtype, Array] = {}
        self.names = ["new", *pairs, *(f"{role}: {name}" for role in ROLES for name in traits)]
        self.active = self.width = len(self.names)
        self.candidates = self.log.window + 1

    def block(self, rows: Rows) -> Array:
        return self.block_as(rows, np.dtype(float))

    def block_as(self, rows: Rows, dtype: np.dtype) -> Array:
        pairs = Pairs(self.log, self._digest, self.log.positions.take(rows))
        # x is filled as (features, messages, candidates), so that each feature is one contiguous
        # write. Transposing it at the end copies nothing.
        x = np.empty((self.width, len(rows), self.candidates), dtype)
        for line, make in enumerate(self._pairs, 1):
            x[line] = make(pairs)
        # These are three views into x, each with a line for every trait.
        new, reply, parent = x[1 + len(self._pairs) :].reshape(3, len(self._traits), *x.shape[1:])
        if (traits := self._traits_as.get(dtype)) is None:
            traits = self._traits_as[dtype] = self._traits.astype(dtype, copy=False)
        own = traits.take(pairs.own, 1)
        x[0], new[:], reply[:] = 0, 0, own
        # This writes straight into `parent`. The "clip" mode spares numpy a temporary copy.
        traits.take(pairs.positions, 1, parent, "clip")
        # Candidate 0 is the message itself, which has only the "new" features.
        x[:, :, 0] = 0
        x[0, :, 0], new[:, :, :1] = 1, own
        if not pairs.exists.all():
            x[:, ~pairs.exists] = 0
        return x.reshape(self.width, len(rows) * self.candidates).T

    def extra(self, name: str, rows: Rows) -> Array:
        _, exists = self.log.candidates(self.log.positions.take(rows))
        return np.where(exists, 0.0, ABSENT)

    def row(self, index: int) -> tuple[Rows, Array]:
        """Each feature's largest value among the message's candidates."""
        return np.arange(self.width), self.block(np.array([index])).max(axis=0)

    def column(self, feature: int) -> Array:
        """In every row, the feature's largest value among the candidates."""
        log, values = self.log, np.ones(len(self.log))
        # `role` indexes ROLES, and is negative for a pair feature. Feature 0, "new", is 1 in every
        # row, so the loop is skipped for it.
        role, trait = divmod(feature - 1 - len(self._pairs), max(len(self._traits), 1))
        for start in range(0, len(log) * (feature > 0), 500):
            pairs = Pairs(self.log, self._digest, log.positions[start : start + 500])
            if role < 0:
                found = self._pairs[feature - 1](pairs)
            else:
                found = (pairs.theirs if ROLES[role] == "parent" else pairs.mine)(
                    self._traits[trait]
                )
            # A "new" trait counts only on candidate 0, and any other feature only on the rest.
            counted = pairs.exists & ((pairs.back > 0) ^ (role == 0))
            values[start : start + 500] = (found * counted).max(axis=1)
        return values
