"""The `[model]` and `[train]` tables of a scenario."""

import math
from typing import Annotated, Literal

from msgspec import Meta

from ..layers.catalog import AnyLayer
from ..layers.layer import Activation
from ..spec import Count, Finite, Fraction, Natural, NonNegative, Positive, Spec

OptimizerName = Literal["sgd", "momentum", "adagrad", "adam", "adamw"]
Schedule = Literal["constant", "inverse-sqrt", "inverse", "exponential", "cosine", "linear"]
FALLING = ("cosine", "linear")  # the schedules that reach 0 at the run's end


class Model(Spec, frozen=True, kw_only=True):
    kind: str = "network"  # one of catalog.LEARNERS
    encoder: Annotated[list[AnyLayer], Meta(max_length=50)] = []
    hidden: Annotated[list[Count], Meta(max_length=200)] = []
    activation: Activation = "tanh"
    bias: bool = True
    dropout: Fraction = 0.0
    # A number gives every weight that value. Written out, it is a list of layers, each a list of
    # units, each the unit's weights and then its bias. Unset: zeros if linear, else random.
    init: Literal["zeros", "random"] | Finite | list[list[list[Finite]]] | None = None
    init_scale: Positive | None = None  # the standard deviation of random weights
    # Of two classes, the probability from which the positive one is predicted.
    threshold: Annotated[float, Meta(ge=0, le=1)] | None = None
    notation: Literal["layers"] | None = None  # the graph's nodes are W1, b1, z1, a1, W2...
    dtype: Literal["float64", "float32"] = "float64"
    k: Count = 1
    distance: Literal["euclidean", "cosine"] = "euclidean"
    weighted: bool = False  # nearer neighbours count for more


class Train(Spec, frozen=True, kw_only=True):
    loss: str | None = None  # one of losses.LOSSES, or an op of the user's; unset, the task chooses
    optimizer: OptimizerName = "sgd"
    rate: NonNegative = 0.1
    schedule: Schedule = "constant"
    warmup: Natural = 0  # updates over which the learning rate rises to its full value
    decay: Annotated[float, Meta(gt=0, le=1)] = 0.9  # each epoch, on the exponential schedule
    momentum: Fraction = 0.9  # also Adam's β₁
    epsilon: Positive | None = None  # what AdaGrad and Adam add to their divisor
    batch: Count | Literal["all"] = 1
    epochs: Natural = 10
    shuffle: bool = True
    group_by_length: bool = False  # texts of like length share a batch, so that less is padding
    l2: NonNegative = 0.0
    l1: NonNegative = 0.0
    weight_decay: NonNegative = 0.01  # AdamW's
    clip: Positive | None = None  # the longest that a batch's gradient may be
    class_weights: Literal["balanced"] | dict[str, NonNegative] | None = None
    seed: Natural = 0
    keep: Literal["last", "best"] | None = None  # unset, "best" if there are validation rows
    monitor: str | None = None  # the metric that "best" is judged by

    @property
    def falls_to_the_end(self) -> bool:
        """Whether the learning rate depends on how long the run is."""
        return self.schedule in FALLING

    def rate_at(self, step: int, steps_per_epoch: int) -> float:
        """The learning rate of the update that follows `step` earlier ones."""
        if step < self.warmup:
            return self.rate * (step + 1) / self.warmup
        since = step - self.warmup
        if self.falls_to_the_end:
            done = min(since / max(self.epochs * steps_per_epoch - self.warmup, 1), 1)
            left = 1 - done if self.schedule == "linear" else (1 + math.cos(math.pi * done)) / 2
            return self.rate * left
        if self.schedule == "constant":
            return self.rate
        if self.schedule == "exponential":
            return self.rate * self.decay ** (since // steps_per_epoch)
        return self.rate / (since + 1 if self.schedule == "inverse" else math.sqrt(since + 1))
