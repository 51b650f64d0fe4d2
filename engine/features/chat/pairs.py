"""What is known of a message together with an earlier one, the candidate for its parent.

Pairs are a hundred times as many as messages, so they are worked out for each batch, not stored.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ...arrays import Array, Rows
from .digest import Digest
from .log import ChatLog
from .people import NOBODY
from .words import LEVELS

# This is a table of log(1 + n) for every count that the widest window can give.
_LOGS = np.log1p(np.arange(1002))


class Pairs:
    """Some messages with their candidates. Every array broadcasts to (messages, candidates)."""

    def __init__(self, log: ChatLog, digest: Digest, positions: Rows) -> None:
        self.log, self.digest = log, digest
        self.own = positions[:, None]
        self.positions, self.exists = log.candidates(positions)
        self.back = np.arange(self.positions.shape[1])
        # "I" wrote the message, and "they" wrote the candidate. A notice is from NOBODY - 1,
        # so that it does not match a message addressed to NOBODY.
        self.me, self.them = (
            np.where(speaker == NOBODY, NOBODY - 1, speaker)
            for speaker in (self.mine(self.digest.speaker), self.theirs(self.digest.speaker))
        )
        self.my_addressee = self.mine(self.digest.addressee)
        self.their_addressee = self.theirs(self.digest.addressee)

    def mine(self, values: Array) -> Array:
        """Each message's own entry in an array that is indexed by position."""
        return values.take(self.own)

    def theirs(self, values: Array) -> Array:
        """Each candidate's entry in an array that is indexed by position."""
        return values.take(self.positions)

    @cached_property
    def earlier(self) -> Array:
        """Whether the candidate is another message, which exists."""
        return self.exists & (self.back > 0)

    @cached_property
    def minutes(self) -> Array:
        seconds = self.log.seconds
        return (self.mine(seconds) - self.theirs(seconds)) / 60

    @cached_property
    def my_silence(self) -> Array:
        """Minutes since my last message, up to an hour."""
        seconds = self.log.seconds
        minutes = (self.mine(seconds) - seconds.take(self.my_last)) / 60
        return np.where(self.my_last == NOBODY, 60, minutes.clip(max=60))

    @cached_property
    def turns(self) -> Array:
        """How far back the candidate is, notices aside."""
        return self.mine(self.digest.spoken) - self.theirs(self.digest.spoken)

    @cached_property
    def same_speaker(self) -> Array:
        return (self.me == self.them) & (self.me > NOBODY)

    @cached_property
    def i_name_them(self) -> Array:
        last = self.mine(self.digest.last_addressee)
        return (self.my_addressee == self.them) | (last == self.them)

    @cached_property
    def they_name_me(self) -> Array:
        last = self.theirs(self.digest.last_addressee)
        return (self.their_addressee == self.me) | (last == self.me)

    @cached_property
    def they_name_another(self) -> Array:
        return (self.their_addressee != NOBODY) & ~self.they_name_me

    @cached_property
    def my_last(self) -> Array:
        return self.mine(self.digest.last_spoke)

    @cached_property
    def their_latest(self) -> Array:
        """Whether the candidate is the last thing that its speaker said before my message."""
        following = self.theirs(self.digest.next_speaks)
        return (following == NOBODY) | (following >= self.own)

    @cached_property
    def cosine(self) -> Array:
        return self.digest.cosines.take(self.own[:, 0], 0) / LEVELS

    def since(self, marked: Array) -> Array:
        """The log of how many of the marked candidates come after each one."""
        marked = marked & (self.back > 0)
        # Candidates run from the nearest back, so a running total counts the later ones.
        return _LOGS.take(marked.cumsum(axis=1) - marked) / 2

    def closest(self, marked: Array) -> Array:
        """For the marked candidates, their cosine as a fraction of the best one among them."""
        cosine = self.cosine * marked
        return cosine / (cosine.max(axis=1, keepdims=True) + 0.05)

    def among(self, people: Array, marked: Array) -> Array:
        """Whether each candidate's speaker is one of `people`, taken at the marked candidates."""
        cells = np.flatnonzero(marked & self.earlier)
        # `seen` is a flat (messages, people) table. Adding 2 makes room for NOBODY and NOBODY - 1.
        stride = int(self.digest.headcount) + 2
        seen = np.zeros(len(self.own) * stride, bool)
        starts = np.arange(len(self.own))[:, None] * stride + 2
        seen[(people + starts).take(cells)] = True
        return seen.take(self.them + starts)

    def is_at(self, who: Array, positions: Rows) -> Array:
        """Whether the candidate's speaker is `who` at the position that each message points to."""
        return who.take(self.mine(positions)) == self.them


# These are the pair features, by group. Each value lies between about 0 and 1. The names call the
# message's speaker "I".
PAIRS: dict[str, dict[str, Callable[[Pairs], Array]]] = {
    "distance": {
        "log distance": lambda p: _LOGS.take(p.turns) / 4,
        "distance<=1": lambda p: p.turns <= 1,
        "distance<=3": lambda p: p.turns <= 3,
        "distance<=10": lambda p: p.turns <= 10,
    },
    "time": {
        "log minutes": lambda p: np.log1p(p.minutes) / 4,
        "gap<1m": lambda p: p.minutes < 1,
        "gap<3m": lambda p: p.minutes < 3,
        "log minutes since my last": lambda p: np.log1p(p.my_silence) / 4,
    },
    "speakers": {
        "same speaker": lambda p: p.same_speaker,
        "my last message": lambda p: p.positions == p.my_last,
        "their latest message": lambda p: p.their_latest,
        "after my last message": lambda p: p.positions > p.my_last,
        "their first since mine": lambda p: (
            (p.positions > p.my_last) & (p.theirs(p.digest.last_spoke) < p.my_last)
        ),
        "my messages since": lambda p: p.since(p.same_speaker),
        "they spoke just after me": lambda p: (
            p.digest.speaker.take(np.where(p.my_last == NOBODY, NOBODY, p.my_last + 1)) == p.them
        ),
    },
    "mentions": {
        "I name them": lambda p: p.i_name_them,
        "they name me": lambda p: p.they_name_me,
        "we name each other": lambda p: p.i_name_them & p.they_name_me,
        "I name them, their latest": lambda p: p.i_name_them & p.their_latest,
        "we name the same person": lambda p: (
            (p.my_addressee == p.their_addressee) & (p.my_addressee != NOBODY)
        ),
        "I name someone else": lambda p: (
            (p.my_addressee != NOBODY) & ~p.i_name_them & ~p.same_speaker
        ),
        "they name someone else": lambda p: p.they_name_another & ~p.same_speaker,
        "last message to name me": lambda p: p.positions == p.mine(p.digest.last_named),
        "messages naming me since": lambda p: p.since(p.they_name_me),
        "messages since by whom I name": lambda p: p.since(p.i_name_them),
        "such messages open to me": lambda p: p.since(p.i_name_them & ~p.they_name_another),
        "they were named since": lambda p: (
            ((named := p.theirs(p.digest.next_named)) != NOBODY) & (named < p.own)
        ),
    },
    "history": {
        "I named them just now": lambda p: p.digest.addressee.take(p.my_last) == p.them,
        "whom I name spoke since my last": lambda p: (
            p.i_name_them & (p.positions > p.my_last)
        ).max(axis=1, keepdims=True),
        "I last named them": lambda p: p.is_at(p.digest.addressee, p.digest.last_naming),
        "they last named me": lambda p: p.is_at(p.digest.speaker, p.digest.last_named),
        "I have named them": lambda p: p.among(p.their_addressee, p.same_speaker),
        "they have named me": lambda p: p.among(p.them, p.they_name_me),
        "they were talking to me": lambda p: (
            p.digest.addressee.take(p.theirs(p.digest.last_naming)) == p.me
        ),
        "I was talking to them": lambda p: (
            p.digest.speaker.take(p.theirs(p.digest.last_named)) == p.me
        ),
    },
    "words": {
        "log shared words": lambda p: _LOGS.take(p.digest.shared.take(p.own[:, 0], 0)) / 2,
        "word cosine": lambda p: np.sqrt(p.cosine),
        "closest in words": lambda p: p.closest(p.exists),
        "closest by whom I name": lambda p: p.closest(p.i_name_them),
        "closest of my own": lambda p: p.closest(p.same_speaker),
        "their words are like mine": lambda p: p.among(p.them, p.cosine > 0.15),
    },
    "later": {
        "I next name them": lambda p: p.is_at(p.digest.addressee, p.digest.next_naming),
        "they next name me": lambda p: p.is_at(p.digest.speaker, p.digest.next_named),
    },
}
