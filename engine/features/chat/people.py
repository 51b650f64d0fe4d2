"""Who speaks in a chat, whom each message names, and where each person was last heard of."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from ...arrays import Array, Rows
from ..text.grams import Tokens
from .log import Log

NOBODY = -1  # in place of a person, or of a place
REMEMBERED = 1000  # a word is a name only if someone so called spoke within this many messages
_SIGNS = re.compile(r"[\W_]+")
_CALL = re.compile(r"\s*(?:@([^\s,:]{3,40})|([^\s,:]{3,40}) ?[,:])")  # "@ann", "ann:" or "ann,"


def handle(name: str) -> str:
    """A name as others might type it: "Ann_", "ann" and "@ann:" are one."""
    return _SIGNS.sub("", name).casefold() or name.strip()


class People:
    """Each array has an entry for each place, and then NOBODY, so that NOBODY can index it."""

    def __init__(
        self, log: Log, speakers: Sequence[str], pieces: Tokens, texts: Sequence[str]
    ) -> None:
        """Everything is given in the log's order. `pieces` are the texts cut at spaces."""
        self._log = log
        handles = {name: handle(name) for name in set(speakers)}
        self.names = sorted(set(handles.values()) - {""})
        self._numbers = {name: number for number, name in enumerate(self.names)}
        numbers = {name: self._numbers.get(short, NOBODY) for name, short in handles.items()}
        self.speaker = _closed(np.array([numbers[name] for name in speakers], np.intp))
        self.to, self.also = _closed(np.full(len(log), NOBODY)), _closed(np.full(len(log), NOBODY))
        self._find_names(pieces)
        self._find_short_names(texts)

        addressing = np.where(self.to == NOBODY, NOBODY, self.speaker)
        # For each message, the nearest place on either side where its speaker...
        self.spoke, self.will_speak = self._around(self.speaker)
        self.called, self.will_call = self._around(addressing)  # addresses someone
        self.was_called, self.will_be_called = self._around(self.to)  # is addressed

    def _around(self, who: Array) -> tuple[Rows, Rows]:
        places = np.arange(len(self._log))
        before, after = self._nearest(who, self.speaker[:-1], places)
        return _closed(before), _closed(after)

    def _nearest(self, who: Array, wanted: Array, places: Rows) -> tuple[Rows, Rows]:
        """The places just before and after each given one, in its log, where `who` is `wanted`."""
        log, span = self._log, len(self._log) + 1
        found = np.flatnonzero(who != NOBODY)
        # Person and place in one number, so that one search finds both. The ends are guards.
        keys = np.concatenate(([-2 * span], np.sort(who[found] * span + found), [2**62]))
        base = wanted * span
        before = keys[np.searchsorted(keys, base + places) - 1] - base
        after = keys[np.searchsorted(keys, base + places, "right")] - base
        return (
            np.where(before >= log.first[places], before, NOBODY),
            np.where(after <= log.last[places], after, NOBODY),
        )

    def _find_names(self, pieces: Tokens) -> None:
        """A message is addressed `to` the first other person that it names, and `also` the last."""
        parts = pieces.split(re.compile(r"[^,:]+").findall)
        person = np.array([self._numbers.get(handle(w), NOBODY) for w in parts.words], np.intp)
        places, named, start = [], [], 0
        for chunk in parts.chunks:
            is_name = person[chunk.ids] != NOBODY
            places.append(start + chunk.rows()[is_name])
            named.append(person[chunk.ids[is_name]])
            start += len(chunk.starts) - 1
        places, named = np.concatenate(places), np.concatenate(named)
        spoke, _ = self._nearest(self.speaker, named, places)
        real = (spoke != NOBODY) & (places - spoke <= REMEMBERED) & (named != self.speaker[places])
        places, named = places[real], named[real]
        found, first, count = np.unique(places, return_index=True, return_counts=True)
        self.to[found], self.also[found] = named[first], named[first + count - 1]

    def _find_short_names(self, texts: Sequence[str]) -> None:
        """An opening "ann:" calls the latest speaker whose name starts so, such as Annabel."""
        speakers = [self.names[n] if n != NOBODY else "" for n in self.speaker.tolist()]
        log = self._log
        for place in np.flatnonzero(self.to[:-1] == NOBODY).tolist():
            if speakers[place] and (call := _CALL.match(texts[place])):
                start = handle(call[1] or call[2])
                for other in range(place - 1, max(place - log.window, log.first[place]) - 1, -1):
                    if speakers[other].startswith(start) and speakers[other] != speakers[place]:
                        self.to[place] = self.also[place] = self.speaker[other]
                        break


def _closed(values: Array) -> Array:
    return np.append(values, NOBODY)
