"""The models that were tried for a table before one was chosen, or that are being tried."""

from dataclasses import dataclass, field
from typing import Literal

from ..data.metric_names import show_metric, spoken
from ..data.metrics import Metrics
from ..figures import counted
from .runs import Setup

Stage = Literal["waiting", "training", "done", "failed", "skipped"]


@dataclass(frozen=True)
class Tried:
    name: str
    stage: Stage = "waiting"
    metrics: Metrics | None = None  # on the held-out rows


@dataclass(frozen=True)
class Candidates:
    tried: tuple[Tried, ...]  # the simplest first
    metric: str  # which of the metrics judges them
    headline: str
    rows: int  # how many were held out
    by_folds: bool  # If not, they are the validation rows.
    chosen: int | None = None  # None until the search ends
    setups: tuple[Setup, ...] = field(default=(), compare=False)  # one for each, to run it by

    @property
    def finished(self) -> int:
        return sum(each.stage in ("done", "failed") for each in self.tried)

    @property
    def shown_metrics(self) -> list[str]:
        return list(dict.fromkeys([self.metric, self.headline]))

    @property
    def basis(self) -> str:
        rows = "rows held out in folds" if self.by_folds else "validation rows"
        return f"{self.rows:,} {rows}"

    def remark(self, index: int) -> str:
        """What to write after a candidate's figures."""
        each = self.tried[index]
        return "kept" if index == self.chosen else "" if each.metrics else each.stage

    @property
    def verdict(self) -> str:
        """One sentence on the choice."""
        if self.chosen is None:
            return f"Choosing a model: {self.finished} of {len(self.tried)} candidates tried."
        kept, plain = self.tried[self.chosen], self.tried[0]
        if not kept.metrics:
            why = "the search was skipped" if kept.stage == "skipped" else "every candidate failed"
            return f"The model is the simplest candidate, {kept.name}, as {why}."
        said = f"Of {counted(self.finished, 'candidate')}, {kept.name} was kept"
        if self.finished < len(self.tried):
            said = f"The search was cut short. {said}"
        if plain is kept or not plain.metrics:
            return f"{said}: none was clearly better on {self.basis}."
        ours, theirs = (
            show_metric(self.metric, each.metrics[self.metric], 3)
            for each in (kept, plain)
            if each.metrics
        )
        name = spoken(self.metric)
        return f"{said}: {name} {ours} on {self.basis}, against {theirs} for {plain.name}."
