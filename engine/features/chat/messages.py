"""A chat, read once: its order, its people, its shared words and the traits of each message."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from ...arrays import Array, Rows
from ...data.ragged import offsets
from ..template import Resources
from ..text.grams import Report
from ..text.pieces import pieces_of
from ..text.tokens import Tokenizer, is_word
from .log import ChatLog
from .people import NOBODY, People, handle
from .words import shared_words

FAR = 100  # Silences longer than this many messages all count the same.


class Messages:
    """What can be asked of each message. Every array is indexed by position in the log."""

    def __init__(
        self,
        log: ChatLog,
        texts: list[str],
        speakers: list[str],
        bots: Sequence[str],
        resources: Resources,
    ) -> None:
        self.log, self.texts = log, texts
        self.bots, self._resources = {handle(name) for name in bots}, resources
        pieces = pieces_of(self.texts, self.reporter("Reading the messages"))
        report = self.reporter("Finding names and words")
        report(0, 2)
        self.people = People(log, speakers, pieces, self.texts)
        report(1, 2)
        tokenizer = Tokenizer()
        tokens = pieces.split(tokenizer.cut)
        self.words = tokens.renamed(
            [tokenizer.normal(token) if is_word(token) else "" for token in tokens.words]
        )

    def reporter(self, what: str) -> Report:
        return partial(self._resources.progress, what)

    def shared(self) -> tuple[Array, Array]:
        return shared_words(self.log, self.words, self.reporter("Comparing the messages"))

    def spoken(self) -> Array:
        """How many messages up to each position have a speaker."""
        return np.cumsum(self.people.speaker[:-1] != NOBODY)

    @cached_property
    def length(self) -> Array:
        return self.words.lengths()

    def matches(self, pattern: str) -> Array:
        search = re.compile(pattern).search
        return np.fromiter(map(bool, map(search, self.texts)), bool, len(self.texts))

    def says(self, words: str) -> Array:
        return self.words.totals(self._among(words)) > 0

    def opens_with(self, words: str) -> Array:
        """Whether its first word is one of these, or its second if it addresses someone."""
        # Two entries of padding, which match no word, keep first + 1 in range for an empty message.
        ids = np.concatenate([*(chunk.ids for chunk in self.words.chunks), [-1, -1]])
        among, first = np.append(self._among(words), False), offsets(self.length)[:-1]
        second = among[ids[first + 1]] & (self.length > 1) & (self.people.addressee[:-1] != NOBODY)
        return among[ids[first]] & (self.length > 0) | second

    def _among(self, words: str) -> Array:
        wanted = set(words.split())
        return np.array([word in wanted for word in self.words.words], bool)

    def nearness(self, others: Rows) -> Array:
        """Each message's nearness to another: 1 if adjacent, down to 0 at FAR, on a log scale."""
        distance = np.abs(np.arange(len(self.log)) - others[:-1]).clip(1, FAR)
        return np.where(others[:-1] == NOBODY, 0, 1 - np.log(distance) / np.log(FAR))

    def by_bot(self) -> Array:
        is_bot = np.array([*(name in self.bots for name in self.people.names), False])
        return is_bot[self.people.speaker[:-1]]


# What is known of one message, by group. Each value lies between about 0 and 1.
TRAITS: dict[str, dict[str, Callable[[Messages], Array]]] = {
    "speakers": {
        "is a notice": lambda m: m.people.speaker[:-1] == NOBODY,
        "is by a bot": Messages.by_bot,
        "speaker is new": lambda m: m.nearness(m.people.last_spoke) < 1e-9,
        "speaker just spoke": lambda m: m.nearness(m.people.last_spoke),
    },
    "mentions": {
        "names someone": lambda m: m.people.addressee[:-1] != NOBODY,
        "speaker just named someone": lambda m: m.nearness(m.people.last_naming),
        "speaker was just named": lambda m: m.nearness(m.people.last_named),
    },
    "form": {
        "log length": lambda m: np.log1p(m.length) / 4,
        "is one word": lambda m: m.length <= 1,
        "has ?": lambda m: m.matches("[?？؟]"),
        "starts with !": lambda m: m.matches(r"\A!\w"),
        "has a link": lambda m: m.matches("://"),
    },
    "cues": {
        "greets": lambda m: m.opens_with("hi hello hey hiya howdy greetings morning"),
        "thanks": lambda m: m.says("thanks thank thx ty thanx cheers"),
        "asks the room": lambda m: m.says("anyone anybody someone somebody guys"),
        "answers": lambda m: m.opens_with("yes yeah yep yup no nope ok okay sure oh ah np right"),
        "goes on": lambda m: m.opens_with("and but or so also then because it it's that"),
        "asks what": lambda m: m.opens_with("how what what's where which why when is does do can"),
        "laughs": lambda m: m.says("lol haha hehe heh lmao rofl hmm"),
        "says you": lambda m: m.says("you your you're u"),
        "says I": lambda m: m.says("i my i'm im i've me"),
    },
    "later": {
        "speaker soon speaks": lambda m: m.nearness(m.people.next_speaks),
        "speaker is soon named": lambda m: m.nearness(m.people.next_named),
    },
}
