"""What a learner says of itself, for the modules that it is built from and so cannot import it."""

from functools import cached_property
from typing import ClassVar, Protocol

from ..data.dataset import Dataset
from .settings import Model, Train


class LearnerTraits(Protocol):
    title: ClassVar[str]
    scores_are_votes: ClassVar[bool]

    @property
    def dataset(self) -> Dataset: ...

    @property
    def model(self) -> Model: ...

    @property
    def train(self) -> Train: ...

    @property
    def loss_name(self) -> str | None: ...

    @property
    def gives_probabilities(self) -> bool: ...

    @property
    def metric_names(self) -> tuple[str, ...]: ...

    @cached_property
    def headline(self) -> str: ...

    @cached_property
    def monitor(self) -> str: ...
