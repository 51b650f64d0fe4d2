"""The templates that suit each kind of column."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...engine.arrays import Array
from ...engine.data.numbered_dates import describe
from ...engine.features.catalog import AnyTemplate
from ...engine.features.tabular.category import Category
from ...engine.features.tabular.dates import Date, Part
from ...engine.features.tabular.numeric import Log, Number
from ...engine.features.tabular.sparse import SparseNumbers
from ...engine.features.text.words import Words
from .columns import Column
from .doubts import date_parts, plain_features
from .target import words_matter
from .texts import Pair, Vocabularies, style_matters
from .trial import Trial

WIDE = 1_000  # with more category values than this, updating every weight is too slow


def listed(names: Sequence[str], joiner: str = "and") -> str:
    if len(names) > 6:
        return f"{', '.join(names[:4])} {joiner} {len(names) - 4:,} more"
    return f" {joiner} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


@dataclass
class Plan:
    """Templates for a table, gathered kind by kind."""

    rows: int
    classes: list[str]  # none in a regression
    sparse: bool  # too many features to penalise each one at every step
    texts: int
    features: list[AnyTemplate] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    width: int = 0  # about how many features come from numbers, dates and categories
    bias: bool = True

    def add_numbers(self, columns: list[Column]) -> None:
        # A row of text has length 1, and a few standardised numbers would drown it.
        weight = 0.5 if self.sparse else 1.0
        if self.texts and not self.sparse and len(self.classes) > 2:
            # Parting many classes by a few numbers takes large weights, and the penalty that
            # words need would forbid them. Larger values do the same with smaller weights.
            weight = max(1.0, round((32 / len(columns)) ** 0.5))
        names = [column.name for column in columns]
        self.features.append(Number(columns=names, scale="standard", weight=weight))
        self.notes.append(f"Numbers, standardised: {listed(names)}.")
        if tailed := [column.name for column in columns if _has_long_tail(column)]:
            self.features.append(Log(columns=tailed, scale="standard", weight=weight))
            self.notes.append(f"Logarithms too, for a long tail: {listed(tailed)}.")
        if gaps := [f"{column.name} ({column.missing:,})" for column in columns if column.missing]:
            self.notes.append(f"Missing values take the mean, with a flag: {listed(gaps)}.")
        self.width += len(names) + len(tailed)

    def add_vector(self, column: Column) -> None:
        self.features.append(SparseNumbers(column=column.name, scale="unit", weight=3.0))
        self.notes.append(f"Sparse numbers, scaled without filling in their zeros: {column.name}.")

    def add_categories(self, columns: list[Column]) -> None:
        if usual := [column for column in columns if not column.rare_values_tell]:
            least = 2 if any(column.distinct > 50 for column in usual) else 1
            self.features.append(Category(columns=[c.name for c in usual], min_count=least))
        if rare := [column.name for column in columns if column.rare_values_tell]:
            # A weight that is updated only a few times in a run needs a larger value to matter.
            self.features.append(Category(columns=rare, weight=3.0 if self.sparse else 1.0))
        self.notes.append(f"Categories: {listed([column.name for column in columns])}.")
        for remark in dict.fromkeys(column.remark for column in columns if column.remark):
            alike = [column for column in columns if column.remark == remark]
            names = listed([column.name for column in alike])
            self.notes.append(
                f"{names} {'is' if len(alike) == 1 else 'are each'} a category, as {remark}. "
                f"For a quantity: {alike[0].setting('number')}"
            )
        self.width += len(columns)

    def add_date(self, column: Column, parts: list[Part]) -> None:
        self.features.append(Date(column=column.name, parts=parts, numbers=column.numbering))
        self.notes.append(f"A date, as its {listed(parts)}: {column.name}.")
        if column.numbering:
            self.notes.append(
                f"The numbers in {column.name} are read as {describe(column.numbering)}. "
                f"For a quantity: {column.setting('number')}"
            )
        self.width += 4

    def add_faint_text(self, column: Column) -> None:
        options = self._vocabularies().options()
        options |= {"min_count": 2, "max_features": WIDE, "weight": 0.1}
        self.features.append(Words(column=column.name, **options))
        self.notes.append(f"Text, faintly, as its words say little of the target: {column.name}.")

    def add_text(
        self, column: Column, share: float = 1.0, pair: Pair | None = None, style: bool = False
    ) -> None:
        vocabularies = self._vocabularies(paired=pair is not None)
        # If a text of a pair matters by itself, then so may the way in which it is written.
        style |= pair is not None and share == 1 and vocabularies.is_small(pair.first, pair.second)
        templates = vocabularies.grams(column, column.name, share, style)
        self.features += templates
        kinds = listed([template.kind for template in templates])
        faintly = ", faintly" if share < 1 else ""
        self.notes.append(f"Text{faintly}, as TF-IDF of {kinds}: {column.name}.")

    def add_pair(self, pair: Pair, labels: Array) -> None:
        both = f"{pair.first.name} and {pair.second.name}"
        if pair.is_contest(self.classes):
            self.features.append(pair.contest(self._vocabularies()))
            self.notes.append(
                f"The class seems to say which of {both} wins, "
                "so the features are those of the first minus those of the second."
            )
            self.bias = bool(abs(labels.mean() - 0.5) > 0.05)  # only if one side wins more often
            return
        vocabularies, (first, second, shared) = self._vocabularies(paired=True), pair.shares
        self.features += pair.similarities(vocabularies, 0.3 if self.sparse else 1.0)
        self.features.append(pair.shared_words(vocabularies.options(shared)))
        self.notes.append(f"Overlap: how alike {both} are, and the words that they share.")
        self.add_text(pair.first, first, pair)
        self.add_text(pair.second, second, pair)

    def _vocabularies(self, paired: bool = False) -> Vocabularies:
        # The squared loss takes long steps. At full weight, a pair's many words would fit the noise
        # before the weight of their similarity had grown.
        slowed = not self.sparse or (paired and not self.classes)
        return Vocabularies(self.rows, len(self.classes), 0.4 if slowed else 1.0)


def guess_features(
    columns: list[Column], rows: int, classes: list[str], labels: Array, trial: Trial
) -> Plan:
    def holding(*kinds: str) -> list[Column]:
        return [column for column in columns if column.holds in kinds]

    texts, categories, faint = holding("text", "name"), holding("category"), []
    base, style = plain_features(columns), False
    if len(texts) < len(columns):
        # Beside other columns, a name is one more category, and idle words mostly add noise.
        texts, categories = holding("text"), holding("category", "name")
        if len(texts) == 1 and rows >= 50 and not words_matter(texts[0], labels, len(classes)):
            style = style_matters(texts[0], base, trial)
            texts, faint = (texts, []) if style else ([], texts)
    values = sum(column.repeated for column in categories)
    # Stopping early suits text alone. Beside numbers, which need longer, a penalty does better.
    weights = rows * len(texts) * (len(classes) if len(classes) > 2 else 1)
    penalised = len(texts) < len(columns) and weights <= 150_000 and values <= WIDE
    plan = Plan(rows, classes, sparse=bool(holding("vector")) or not penalised, texts=len(texts))
    if numbers := holding("number"):
        plan.add_numbers(numbers)
    for column in holding("vector"):
        plan.add_vector(column)
    if categories:
        plan.add_categories(categories)
    for column in holding("date"):
        plan.add_date(column, date_parts(column, base, trial))
    for column in faint:
        plan.add_faint_text(column)
    prose = [column for column in texts if column.holds == "text"]
    longest = {column.name for column in sorted(prose, key=lambda column: column.length)[-2:]}
    if len(longest) == 2:
        first, second = (column for column in prose if column.name in longest)
        plan.add_pair(Pair(first, second, base, trial), labels)
        texts = [column for column in texts if column.name not in longest]
    for column in texts:
        plan.add_text(column, style=style)
    return plan


def _has_long_tail(column: Column) -> bool:
    """Whether a few huge values would squeeze all the others together, once standardised."""
    values = np.abs(np.asarray(column.values)[column.present])
    if len(values) < 50 or len(np.unique(values)) <= 20:
        return False
    middle, high = np.quantile(values, [0.5, 0.75])
    return bool(high > 0 and (values / high).std() > 1 and values.max() > max(5, 5 * middle))
