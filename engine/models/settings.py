"""The `[model]` and `[train]` tables of a scenario."""

import math
from typing import Annotated, Literal

from msgspec import Meta

from ..spec import Count, Finite, Natural, NonNegative, Positive, Share, Spec
from .encoder import AnyEncoderLayer
from .ops import Activation

Loss = Literal["squared", "absolute", "hinge", "perceptron", "logistic", "cross-entropy"]
Optimizer = Literal["sgd", "momentum", "adagrad", "adam"]
Schedule = Literal["constant", "inverse-sqrt", "inverse", "exponential"]


class Model(Spec, frozen=True, kw_only=True):
    kind: Literal["network", "neighbors"] = "network"
    encoder: Annotated[list[AnyEncoderLayer], Meta(max_length=50)] = []
    hidden: Annotated[list[Count], Meta(max_length=200)] = []
    activation: Activation = "tanh"
    bias: bool = True
    dropout: Share = 0.0
    # A number gives every weight that value. Written out, it is a list of layers, each a list of
    # units, each the unit's weights and then its bias. Unset: zeros if linear, else random.
    init: Literal["zeros", "random"] | Finite | list[list[list[Finite]]] | None = None
    init_scale: Positive | None = None  # the deviation of random weights; unset, 1/√inputs
    k: Count = 1
    distance: Literal["euclidean", "cosine"] = "euclidean"
    weighted: bool = False  # nearer neighbours count for more


class Train(Spec, frozen=True, kw_only=True):
    loss: Loss | None = None  # unset, the task chooses
    optimizer: Optimizer = "sgd"
    rate: NonNegative = 0.1
    schedule: Schedule = "constant"
    decay: Annotated[float, Meta(gt=0, le=1)] = 0.9  # each epoch, on the exponential schedule
    momentum: Share = 0.9  # also Adam's β₁
    epsilon: Positive | None = None  # what AdaGrad and Adam add to their divisor
    batch: Count | Literal["all"] = 1
    epochs: Natural = 10
    shuffle: bool = True
    l2: NonNegative = 0.0
    l1: NonNegative = 0.0
    clip: Positive | None = None  # the longest that a batch's gradient may be
    class_weights: Literal["balanced"] | dict[str, NonNegative] | None = None
    seed: Natural = 0
    keep: Literal["last", "best"] | None = None  # unset, "best" if there are validation rows
    monitor: Literal["loss", "accuracy", "f1", "r2"] | None = None  # what "best" is judged by

    def rate_at(self, step: int, steps_per_epoch: int) -> float:
        """The rate of the update that follows `step` earlier ones."""
        if self.schedule == "constant":
            return self.rate
        if self.schedule == "exponential":
            return self.rate * self.decay ** (step // steps_per_epoch)
        return self.rate / (step + 1 if self.schedule == "inverse" else math.sqrt(step + 1))
