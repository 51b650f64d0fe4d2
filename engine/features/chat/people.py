"""Who speaks in a chat, whom each message names, and when each person last spoke or was named."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from ...arrays import Array, Rows
from ..text.grams import Tokens
from .log import ChatLog

NOBODY = -1  # This stands for no person, and also for no position.
# A word is a name only if someone of that name spoke within this many messages.
NAME_REACH = 1000
_SIGNS = re.compile(r"[\W_]+")
_CALL = re.compile(r"\s*(?:@([^\s,:]{3,40})|([^\s,:]{3,40}) ?[,:])")  # "@ann", "ann:" or "ann,"


def handle(name: str) -> str:
    """A name as others might type it: "Ann_", "ann" and "@ann:" are one."""
    return _SIGNS.sub("", name).casefold() or name.strip()


class People:
    """Who speaks and who is named, as arrays indexed by position.

    `speaker`, `addressee` and `last_addressee` hold people, as indices into `names`; the other
    arrays hold positions. Each ends with an extra NOBODY. As NOBODY is -1, looking it up in any of
    them gives NOBODY again, so lookups can be chained with no check.
    """

    def __init__(
        self, log: ChatLog, speakers: Sequence[str], pieces: Tokens, texts: Sequence[str]
    ) -> None:
        """Everything is given in the log's order. `pieces` are the texts cut at spaces."""
        self._log = log
        handles = {name: handle(name) for name in set(speakers)}
        self.names = sorted(set(handles.values()) - {""})
        self._numbers = {name: number for number, name in enumerate(self.names)}
        numbers = {name: self._numbers.get(short, NOBODY) for name, short in handles.items()}
        self.speaker = _with_sentinel(np.array([numbers[name] for name in speakers], np.intp))
        self.addressee = _with_sentinel(np.full(len(log), NOBODY))
        self.last_addressee = self.addressee.copy()
        self._find_names(pieces)
        self._find_short_names(texts)

        addressing = np.where(self.addressee == NOBODY, NOBODY, self.speaker)
        # For each message, these are the nearest positions before and after it at which its speaker
        # speaks, names someone, and is named.
        self.last_spoke, self.next_speaks = self._around(self.speaker)
        self.last_naming, self.next_naming = self._around(addressing)
        self.last_named, self.next_named = self._around(self.addressee)

    def _around(self, who: Array) -> tuple[Rows, Rows]:
        """For each message, the nearest positions on either side where `who` is its speaker."""
        positions = np.arange(len(self._log))
        before, after = self._nearest(who, self.speaker[:-1], positions)
        return _with_sentinel(before), _with_sentinel(after)

    def _nearest(self, who: Array, wanted: Array, positions: Rows) -> tuple[Rows, Rows]:
        """The nearest positions before and after each given one where `who` is `wanted`."""
        log, stride = self._log, len(self._log) + 1
        found = np.flatnonzero(who != NOBODY)
        # Person and position are packed into one number, so that a binary search finds that
        # person's nearest message. A hit on another person, or on the sentinel at either end, falls
        # outside the log once `base` is subtracted, and so becomes NOBODY.
        keys = np.concatenate(([-2 * stride], np.sort(who[found] * stride + found), [2**62]))
        base = wanted * stride
        before = keys[np.searchsorted(keys, base + positions) - 1] - base
        after = keys[np.searchsorted(keys, base + positions, "right")] - base
        return (
            np.where(before >= log.first[positions], before, NOBODY),
            np.where(after <= log.last[positions], after, NOBODY),
        )

    def _find_names(self, pieces: Tokens) -> None:
        """Set each message's addressees: the first and the last other person that it names."""
        parts = pieces.split(re.compile(r"[^,:]+").findall)
        person = np.array([self._numbers.get(handle(w), NOBODY) for w in parts.words], np.intp)
        positions, named, start = [], [], 0
        for chunk in parts.chunks:
            is_name = person[chunk.ids] != NOBODY
            positions.append(start + chunk.rows()[is_name])
            named.append(person[chunk.ids[is_name]])
            start += len(chunk.starts) - 1
        positions, named = np.concatenate(positions), np.concatenate(named)
        last_spoke, _ = self._nearest(self.speaker, named, positions)
        real = (
            (last_spoke != NOBODY)
            & (positions - last_spoke <= NAME_REACH)
            & (named != self.speaker[positions])
        )
        positions, named = positions[real], named[real]
        # The names are in order, so each message's are one run, from `first` for `count` entries.
        found, first, count = np.unique(positions, return_index=True, return_counts=True)
        self.addressee[found], self.last_addressee[found] = named[first], named[first + count - 1]

    def _find_short_names(self, texts: Sequence[str]) -> None:
        """Take an opening "ann:" to name the latest speaker whose name starts so (Annabel)."""
        speakers = [self.names[n] if n != NOBODY else "" for n in self.speaker.tolist()]
        log = self._log
        for position in np.flatnonzero(self.addressee[:-1] == NOBODY).tolist():
            if speakers[position] and (call := _CALL.match(texts[position])):
                start = handle(call[1] or call[2])
                earliest = max(position - log.window, log.first[position])
                for other in reversed(range(earliest, position)):
                    if speakers[other].startswith(start) and speakers[other] != speakers[position]:
                        person = self.speaker[other]
                        self.addressee[position] = self.last_addressee[position] = person
                        break


def _with_sentinel(values: Array) -> Array:
    return np.append(values, NOBODY)
