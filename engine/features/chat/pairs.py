"""What is known of a message together with an earlier one, the candidate for its parent.

Pairs are a hundred times as many as messages, so they are worked out for each batch, not stored.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ...arrays import Array, Rows
from .digest import Digest
from .log import Log
from .people import NOBODY
from .words import LEVELS

_LOGS = np.log1p(np.arange(1002))


class Pairs:
    """Some messages with their candidates. Every array broadcasts to (messages, candidates)."""

    def __init__(self, log: Log, digest: Digest, places: Rows) -> None:
        self.log, self.digest = log, digest
        self.own = places[:, None]
        self.places, self.exists = log.candidates(places)
        self.back = np.arange(self.places.shape[1])
        # "I" wrote the message, and "they" wrote the candidate. A notice is from NOBODY - 1,
        # so that it does not match a message addressed to NOBODY.
        self.me, self.them = (
            np.where(speaker == NOBODY, NOBODY - 1, speaker)
            for speaker in (self.mine(self.digest.speaker), self.theirs(self.digest.speaker))
        )
        self.my_to, self.their_to = self.mine(self.digest.to), self.theirs(self.digest.to)

    def mine(self, values: Array) -> Array:
        return values.take(self.own)

    def theirs(self, values: Array) -> Array:
        return values.take(self.places)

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
    def same(self) -> Array:
        return (self.me == self.them) & (self.me > NOBODY)

    @cached_property
    def i_name_them(self) -> Array:
        return (self.my_to == self.them) | (self.mine(self.digest.also) == self.them)

    @cached_property
    def they_name_me(self) -> Array:
        return (self.their_to == self.me) | (self.theirs(self.digest.also) == self.me)

    @cached_property
    def they_name_another(self) -> Array:
        return (self.their_to != NOBODY) & ~self.they_name_me

    @cached_property
    def my_last(self) -> Array:
        return self.mine(self.digest.spoke)

    @cached_property
    def their_latest(self) -> Array:
        following = self.theirs(self.digest.will_speak)
        return (following == NOBODY) | (following >= self.own)

    @cached_property
    def cosine(self) -> Array:
        return self.digest.cosines.take(self.own[:, 0], 0) / LEVELS

    def since(self, marked: Array) -> Array:
        """The log of how many of the marked candidates come after each one."""
        marked = marked & (self.back > 0)
        return _LOGS.take(marked.cumsum(axis=1) - marked) / 2

    def closest(self, marked: Array) -> Array:
        """For the marked candidates, their cosine as a share of the best one among them."""
        cosine = self.cosine * marked
        return cosine / (cosine.max(axis=1, keepdims=True) + 0.05)

    def among(self, people: Array, marked: Array) -> Array:
        """Whether each candidate's speaker is one of `people`, taken at the marked candidates."""
        lines, backs = np.nonzero(marked & self.exists & (self.back > 0))
        span = int(self.digest.headcount) + 2
        seen = np.zeros(len(self.own) * span, bool)
        seen[lines * span + people[lines, backs] + 2] = True
        return seen.take(self.them + (np.arange(len(self.own))[:, None] * span + 2))

    def is_at(self, who: Array, places: Rows) -> Array:
        """Whether the candidate's speaker is `who` at the place that each message points to."""
        return who.take(self.mine(places)) == self.them


# By group. Each value lies between about 0 and 1. The names call the message's speaker "I".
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
        "same speaker": lambda p: p.same,
        "my last message": lambda p: p.places == p.my_last,
        "their latest message": lambda p: p.their_latest,
        "after my last message": lambda p: p.places > p.my_last,
        "their first since mine": lambda p: (
            (p.places > p.my_last) & (p.theirs(p.digest.spoke) < p.my_last)
        ),
        "my messages since": lambda p: p.since(p.same),
        "they spoke just after me": lambda p: (
            p.digest.speaker.take(np.where(p.my_last == NOBODY, NOBODY, p.my_last + 1)) == p.them
        ),
    },
    "mentions": {
        "I name them": lambda p: p.i_name_them,
        "they name me": lambda p: p.they_name_me,
        "we name each other": lambda p: p.i_name_them & p.they_name_me,
        "I name them, their latest": lambda p: p.i_name_them & p.their_latest,
        "we name the same person": lambda p: (p.my_to == p.their_to) & (p.my_to != NOBODY),
        "I name someone else": lambda p: (p.my_to != NOBODY) & ~p.i_name_them & ~p.same,
        "they name someone else": lambda p: p.they_name_another & ~p.same,
        "last message to name me": lambda p: p.places == p.mine(p.digest.was_called),
        "messages naming me since": lambda p: p.since(p.they_name_me),
        "messages since by whom I name": lambda p: p.since(p.i_name_them),
        "such messages open to me": lambda p: p.since(p.i_name_them & ~p.they_name_another),
        "they were named since": lambda p: (
            ((called := p.theirs(p.digest.will_be_called)) != NOBODY) & (called < p.own)
        ),
    },
    "history": {
        "I named them just now": lambda p: p.digest.to.take(p.my_last) == p.them,
        "whom I name spoke since my last": lambda p: (p.i_name_them & (p.places > p.my_last)).max(
            axis=1, keepdims=True
        ),
        "I last named them": lambda p: p.is_at(p.digest.to, p.digest.called),
        "they last named me": lambda p: p.is_at(p.digest.speaker, p.digest.was_called),
        "I have named them": lambda p: p.among(p.their_to, p.same),
        "they have named me": lambda p: p.among(p.them, p.they_name_me),
        "they were talking to me": lambda p: p.digest.to.take(p.theirs(p.digest.called)) == p.me,
        "I was talking to them": lambda p: (
            p.digest.speaker.take(p.theirs(p.digest.was_called)) == p.me
        ),
    },
    "words": {
        "log shared words": lambda p: _LOGS.take(p.digest.shared.take(p.own[:, 0], 0)) / 2,
        "word cosine": lambda p: np.sqrt(p.cosine),
        "closest in words": lambda p: p.closest(p.exists),
        "closest by whom I name": lambda p: p.closest(p.i_name_them),
        "closest of my own": lambda p: p.closest(p.same),
        "their words are like mine": lambda p: p.among(p.them, p.cosine > 0.15),
    },
    "later": {
        "I next name them": lambda p: p.is_at(p.digest.to, p.digest.will_call),
        "they next name me": lambda p: p.is_at(p.digest.speaker, p.digest.will_be_called),
    },
}
