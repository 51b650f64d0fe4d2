"""Everything that the features need from a chat's text, as plain arrays that can be cached."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...data.table import Table
from ..template import Resources
from .log import ChatLog
from .messages import TRAITS, Messages

LARGE = 50_000  # A chat with fewer messages is read in under a second, so it is not cached.


class Digest(NamedTuple):
    """The arrays are indexed by position. People describes those from `speaker` to `next_named`."""

    speaker: Array
    addressee: Array
    last_addressee: Array
    last_spoke: Array
    next_speaks: Array
    last_naming: Array
    next_naming: Array
    last_named: Array
    next_named: Array
    headcount: Array  # The number of people, as an array with no axes.
    shared: Array  # (messages, candidates): how many words the two share.
    cosines: Array
    spoken: Array  # How many messages up to each position have a speaker.
    traits: Array  # (traits, messages)


def digest(
    table: Table, log: ChatLog, bots: Sequence[str], groups: Sequence[str], resources: Resources
) -> Digest:
    texts, speakers = (
        [cells[row] for row in log.rows.tolist()]
        for cells in (table.texts(log.layout.text), table.texts(log.layout.speaker))
    )

    def read() -> dict[str, Array]:
        messages = Messages(log, texts, speakers, bots, resources)
        makers = [make for group in TRAITS if group in groups for make in TRAITS[group].values()]
        traits = np.zeros((len(makers), len(log)))
        for done, make in enumerate(makers):
            traits[done] = make(messages)
            resources.progress("Describing the messages", done + 1, len(makers))
        shared, cosines = messages.shared() if "words" in groups else np.zeros((2, 0), np.uint8)
        own = {"shared": shared, "cosines": cosines, "spoken": messages.spoken(), "traits": traits}
        found = vars(messages.people) | own | {"headcount": np.array(len(messages.people.names))}
        return {name: found[name] for name in Digest._fields}

    if len(log) < LARGE:
        return Digest(**read())
    content = [texts, speakers, log.first.tolist(), log.window, sorted(bots), sorted(groups)]
    return Digest(**resources.cached(content, read))
