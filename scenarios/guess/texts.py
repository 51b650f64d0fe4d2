"""The templates for a text, and for two texts that are compared or that compete."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from ...engine.features.catalog import AnyTemplate
from ...engine.features.difference import Difference, OneSided
from ...engine.features.template import Template
from ...engine.features.text.pairs import Overlap
from ...engine.features.text.similarity import Similarity
from ...engine.features.text.surface import Surface
from ...engine.features.text.words import Characters, Words
from ..data.column_names import name_words
from .columns import Column, unspaced_letters
from .trial import Trial

# Runs of characters are slow to count, so they are kept for small tables, and mostly short texts.
SHORT = 200  # characters in a text
LETTERS = 5_000_000  # characters in all the training rows
WEIGHTS = 5_000_000  # for one vocabulary, over all classes
FAINT = 0.25  # the share of its usual weight that is left to a text of little use
_SIDES = ({"first", "second"}, {"left", "right"}, {"a", "b"})
# At this weight, a trial's ridge regression fits words about as closely as the real training does.
_ON_TRIAL: dict[str, Any] = {"value": "tfidf", "normalize": True, "min_count": 2, "weight": 0.6}


@dataclass(frozen=True)
class Vocabularies:
    """Templates for words and characters that suit the size of a table."""

    rows: int
    classes: int
    weight: float  # a smaller value learns more slowly, and feels the penalty more

    def options(self, share: float = 1.0) -> dict[str, Any]:
        most = min(WEIGHTS // max(self.classes, 1), 500_000)
        return {
            "value": "tfidf",
            "sublinear": True,
            "normalize": True,
            "weight": round(self.weight * share, 3),
            "min_count": 1 if self.rows < 500 else 2,
            "max_features": most if self.rows * 30 > most else None,
        }

    def grams(
        self, column: Column, name: str, share: float = 1.0, style: bool = False, **more: Any
    ) -> list[OneSided]:
        """`style` asks for short runs of characters too, however long the texts are.

        They catch what whole words miss, such as any hashtag, a kind of quote, or an ending.
        """
        options = self.options(share) | more
        if column.holds == "name":  # one word has only its spelling
            return [Characters(column=name, n=[2, 3, 4], **options)]
        templates: list[OneSided] = [Words(column=name, n=[1, 2], **options)]
        if self.rows >= 50 and (style or self.is_short(column)) and not _is_unspaced(column):
            n = [2, 3, 4] if style else [4]
            templates.append(Characters(column=name, n=n, lower=False, **options))
        return templates

    def is_short(self, *columns: Column) -> bool:
        return max(column.length for column in columns) <= SHORT and self.is_small(*columns)

    def is_small(self, *columns: Column) -> bool:
        return self.rows * sum(column.length for column in columns) <= LETTERS


def style_matters(column: Column, base: list[Template], trial: Trial) -> bool:
    """Whether a text's runs of characters clearly help, as its capitals or its spelling may."""
    if _is_unspaced(column) or len(trial.train) * column.length > LETTERS:
        return False
    runs = Characters(column=column.name, n=[3], lower=False, **_ON_TRIAL)
    return trial.prefers([*base, runs], base)


class Pair:
    """Two texts in a row. They may compete, match, or have little to do with each other."""

    def __init__(self, first: Column, second: Column, base: list[Template], trial: Trial) -> None:
        self.first, self.second, self.base, self.trial = first, second, base, trial
        self.names: dict[str, Any] = {"first": first.name, "second": second.name}

    def is_contest(self, classes: list[str]) -> bool:
        """Whether the class says which of the two won."""
        if len(classes) != 2:
            return False
        sides = set(name_words(self.first.name)) ^ set(name_words(self.second.name))
        # Labels may point at the columns: first and second, or "Headline 1 won".
        pointed = [next((w for w in name_words(label) if w in sides), None) for label in classes]
        if None not in pointed and set(pointed) != {"0", "1"} and pointed[0] != pointed[1]:
            return True
        if len(sides) == 2 and {label.casefold() for label in classes} in _SIDES:
            return True
        # Texts that compete are of one kind, and so of like length. A reply and its thread are not.
        shorter, longer = sorted([self.first.length, self.second.length])
        if longer > 1.5 * shorter:
            return False
        contest = Difference(templates=[Words(column="text", **_ON_TRIAL)], **self.names)
        # Names such as text_0 and text_1 leave both readings open. Other names need proof.
        siblings = set(name_words(self.first.name)) & set(name_words(self.second.name))
        features, compared = [*self.base, contest], self._on_trial(self.shares)
        if siblings or sides in _SIDES:
            return self.trial.prefers(features, compared, margin=0)
        # A contest that learns nothing can still beat words that overfit, so it must also help.
        return self.trial.prefers(features, compared) and self.trial.prefers(features, self.base)

    def contest(self, vocabularies: Vocabularies) -> Difference:
        templates = vocabularies.grams(self.first, "text", masks=["url"])
        templates.append(Surface(column="text", measures="all", weight=0.15))
        return Difference(templates=templates, **self.names)

    @cached_property
    def shares(self) -> list[float]:
        """The weight to give the first text's words, the second's, and those that they share.

        Where only the similarity of the texts matters, their many words would drown it.
        """
        shares = [1.0, 1.0, 1.0]
        for index in (2, 1, 0):
            fainter = [*shares[:index], FAINT, *shares[index + 1 :]]
            if self.trial.prefers(self._on_trial(fainter), self._on_trial(shares), margin=0):
                shares = fainter
        for index, column in enumerate((self.first, self.second)):
            if shares[index] < 1 and style_matters(column, self._on_trial(shares), self.trial):
                shares[index] = 1.0
        return shares

    def similarities(self, vocabularies: Vocabularies, weight: float) -> list[AnyTemplate]:
        templates: list[AnyTemplate] = [Similarity(weight=weight, **self.names)]
        if vocabularies.is_short(self.first, self.second):
            unspaced = _is_unspaced(self.first)
            n = [2] if unspaced else [3]
            templates.append(Similarity(of="characters", n=n, weight=weight, **self.names))
            if not unspaced:
                # Shared phrases show that the same words also stand in the same order.
                templates.append(Similarity(n=[2, 3], weight=weight, **self.names))
        return templates

    def shared_words(self, options: dict[str, Any]) -> Overlap:
        return Overlap(measures=["words"], **options, **self.names)

    def _on_trial(self, shares: list[float]) -> list[Template]:
        words = [Words(column=name, **_ON_TRIAL) for name in self.names.values()]
        weighted = zip([*words, self.shared_words(_ON_TRIAL)], shares, strict=True)
        scaled = [replace(template, weight=template.weight * share) for template, share in weighted]
        return [*self.base, Similarity(**self.names), *scaled]


def _is_unspaced(column: Column) -> bool:
    texts = [text[:200] for text in column.texts[:200]]
    return sum(map(unspaced_letters, texts)) > sum(map(len, texts)) / 2
