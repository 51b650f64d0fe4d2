"""Grammar as features: parts of speech, and which word depends on which."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from msgspec import field

from ...data.table import Table
from ..template import Fitted, ParsedWord, Resources, Span
from .grams import Counts, Tokens, count_grams
from .tokens import plain
from .vocabulary import BagOfItems, Lengths, gram_spans


def places(text: str, parse: Sequence[ParsedWord]) -> Iterator[tuple[int, int]]:
    """Where each word starts and ends in the text.

    A treebank may split a contraction into words that the text does not spell, as French "au" into
    "à" and "le". Such a word is given the place of the whole contraction.
    """
    runs = [run.span() for run in re.finditer(r"\S+", text)]  # the stretches between spaces
    ends, at = [end for _, end in runs], 0
    for word in (each.word.strip() for each in parse):
        index = min(bisect_right(ends, at), len(runs) - 1)
        if not word or not runs:
            yield at, at
            continue
        # The word is in this stretch, or in the next if part of this one was never matched.
        reach = runs[min(index + 1, len(runs) - 1)][0] + len(word)
        if (start := text.find(word, at, max(reach, ends[index]))) < 0:
            yield runs[index]
        else:
            at = start + len(word)
            yield start, at


class Syntax(BagOfItems, frozen=True, kw_only=True):
    """A subclass gives each parsed word a symbol, or "" for none."""

    column: str
    parses: str | None = None  # This names a CoNLL-U file, whose texts then need no parser.

    @property
    def prefix(self) -> str:
        return f"{self.column} {self.kind}:"

    @property
    def lengths(self) -> list[int]:
        return [1]

    def symbols(self, parse: Sequence[ParsedWord]) -> list[str]:
        raise NotImplementedError

    def reads(self) -> list[str]:
        return [self.column]

    def count(self, table: Table, resources: Resources) -> Counts:
        parses = resources.parses(table.texts(self.column), self.parses)
        tokens = Tokens.of(parses, self.symbols)
        return count_grams(tokens.renamed(tokens.words), self.lengths)

    def located(self, row: Table, resources: Resources) -> list[tuple[int, int, str]]:
        """Each symbol of one row, with where its word starts and ends in the text."""
        text = row.texts(self.column)[0]
        (parse,) = resources.parses([text], self.parses)
        words = zip(places(text, parse), self.symbols(parse), strict=True)
        return [(start, end, symbol) for (start, end), symbol in words if symbol]

    def stages(self, row: Table, fitted: Fitted, resources: Resources) -> list[tuple[str, str]]:
        symbols = [symbol for _, _, symbol in self.located(row, resources)]
        return [("text", row.texts(self.column)[0]), (self.kind, " | ".join(symbols))]

    def spans(self, row: Table, fitted: Fitted, resources: Resources) -> list[Span]:
        located = self.located(row, resources)
        return gram_spans(
            self.column, located, self.lengths, self.prefix, fitted.names, items=self.kind
        )


class Tags(Syntax, frozen=True, kw_only=True, tag="tags"):
    """Runs of parts of speech, such as ADV ADJ."""

    n: Lengths = field(default_factory=lambda: [1, 2])

    @property
    def lengths(self) -> list[int]:
        return self.n

    def symbols(self, parse: Sequence[ParsedWord]) -> list[str]:
        return [word.tag if word.word.strip() else "" for word in parse]


class Arcs(Syntax, frozen=True, kw_only=True, tag="arcs"):
    """Words that grammar links, however far apart, such as amod(film,dull)."""

    # This replaces the head by its part of speech, as in amod(NOUN,dull), which recurs more often.
    head_tags: bool = False

    def symbols(self, parse: Sequence[ParsedWord]) -> list[str]:
        words = [plain(word.word.strip().lower()) for word in parse]
        heads = [word.tag for word in parse] if self.head_tags else words
        return [
            f"{word.relation}({heads[word.head]},{words[index]})"
            if words[index] and word.head != index
            else ""
            for index, word in enumerate(parse)
        ]
