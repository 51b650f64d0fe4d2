"""Finds the keys of `[model]` and `[train]` that would have no effect, so that none is silent."""

from .learner import Learner
from .settings import Model, Train

# These choose the learner, its threshold, the order of the rows and the step to keep.
COMMON = (
    *("model.kind", "model.threshold"),
    *(f"train.{key}" for key in ("batch", "shuffle", "seed", "keep", "monitor")),
)


def foreign_keys(kind: type[Learner]) -> dict[str, str]:
    """Those that this kind of learner never reads, each with the reason."""
    tables = {"model": Model, "train": Train}
    every = (f"{name}.{key}" for name, table in tables.items() for key in table.__struct_fields__)
    read = {*COMMON, *kind.keys}
    return {key: f"it does not apply to {kind.title}" for key in every if key not in read}


def unused_keys(kind: type[Learner], model: Model, train: Train) -> dict[str, str]:
    """Those, and the ones that another setting leaves idle."""
    linear, optimizer = not (model.hidden or model.encoder), train.optimizer
    fixed_start = model.init not in (None, "random")
    idle = {
        "model.activation": (not model.hidden, "there are no hidden layers"),
        "model.dropout": (linear, "there are no hidden layers"),
        "model.init_scale": (fixed_start, "model.init is not random"),
        "train.decay": (train.schedule != "exponential", "the schedule is not exponential"),
        "train.momentum": (optimizer in ("sgd", "adagrad"), f"{optimizer} has no momentum"),
        "train.epsilon": (optimizer in ("sgd", "momentum"), f"{optimizer} has no divisor"),
        "train.weight_decay": (optimizer != "adamw", "only adamw has it; others have train.l2"),
    }
    return {key: reason for key, (holds, reason) in idle.items() if holds} | foreign_keys(kind)
