"""Simple questions about a short string, such as an address or a name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import field

from ...data.table import Table
from ...spec import Count, Natural
from ..measured import require_distinct
from ..tabular.category import OneHot
from ..template import Fitted, Resources, Span, index_of
from .tokens import plain


class Strings(OneHot, frozen=True, kw_only=True, tag="strings"):
    """How long a string is, how it starts and ends, and what it contains."""

    column: str
    longer_than: list[Natural] = field(default_factory=list)  # These are counts of characters.
    first: list[Count] = field(default_factory=list)  # [2] gives a feature for each start of two.
    last: list[Count] = field(default_factory=list)
    contains: list[str] = field(default_factory=list)  # These are characters or phrases.
    lower: bool = True

    def __post_init__(self) -> None:
        if not (self.longer_than or self.first or self.last or self.contains):
            raise ValueError("Give at least one of `longer_than`, `first`, `last` and `contains`.")
        if "" in self.contains:
            raise ValueError("Every string contains the empty one. Remove it from `contains`.")
        for key in ("longer_than", "first", "last"):
            require_distinct(getattr(self, key), key)
        require_distinct(map(self.normal, self.contains), "contains")

    @property
    def label(self) -> str:
        names = {"longer_than": "length", "first": "start", "last": "end", "contains": "parts"}
        asked = [name for key, name in names.items() if getattr(self, key)]
        return f"{asked[0] if len(asked) == 1 else 'strings'} of {self.column}"

    def reads(self) -> list[str]:
        return [self.column]

    def normal(self, text: str) -> str:
        return plain(text.lower() if self.lower else text)

    def answers(self, texts: list[str]) -> Iterator[list[str]]:
        for n in self.first:
            yield [f'{self.column} starts "{text[:n]}"' if len(text) >= n else "" for text in texts]
        for n in self.last:
            yield [f'{self.column} ends "{text[-n:]}"' if len(text) >= n else "" for text in texts]
        for phrase in map(self.normal, self.contains):
            name = f'{self.column} contains "{phrase}"'
            yield [name if phrase in text else "" for text in texts]
        for n in self.longer_than:
            name = f"{self.column} length>{n}"
            yield [name if len(text) > n else "" for text in texts]

    def feature_names(self, table: Table) -> list[list[str]]:
        return list(self.answers([self.normal(text) for text in table.texts(self.column)]))

    def stages(self, row: Table, fitted: Fitted, resources: Resources) -> list[tuple[str, str]]:
        return [("text", row.texts(self.column)[0])]

    def spans(self, row: Table, fitted: Fitted, resources: Resources) -> list[Span]:
        text = row.texts(self.column)[0]
        regions = [(0, min(n, len(text))) for n in self.first]
        regions += [(max(len(text) - n, 0), len(text)) for n in self.last]
        for phrase in self.contains:
            match = re.search(re.escape(phrase), text, re.IGNORECASE if self.lower else 0)
            regions.append(match.span() if match else (0, len(text)))
        return [
            Span(self.column, start, end, index_of(fitted.names, name))
            for (start, end), (name,) in zip(regions, self.feature_names(row), strict=False)
            if name
        ]
