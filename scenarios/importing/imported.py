"""A model from another library, in terms that stepgrad's scenarios can express."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ...engine.arrays import Array
from ...engine.errors import UserError


@dataclass
class DenseLayer:
    weights: Array  # (inputs, units)
    bias: Array
    activation: str = "linear"


@dataclass(frozen=True)
class Imported:
    name: str  # its class, for messages
    layers: list[DenseLayer]
    task: Literal["classify", "regress"] | None  # None if only the target can tell
    loss: str | None = None
    classes: list[Any] | None = None  # in the order of its scores; None if it does not know them
    columns: list[str] | None = None  # the names of its inputs, if it knows them
    steps: list[Any] = field(default_factory=list)  # the transformers that come before it
    settings: dict[str, Any] = field(default_factory=dict)  # other scenario keys that it implies


def kind_of(thing: Any, package: str) -> str:
    """The name of its class, if that is the package's own. A subclass could compute anything."""
    return type(thing).__name__ if is_from(type(thing), package) else ""


def is_from(kind: type, package: str) -> bool:
    return f"{kind.__module__}.".startswith(f"{package}.")


def refusal(what: str, cure: str) -> UserError:
    return UserError(f"cannot import {what}. {cure}", key="start")


def fitted(model: Any, attribute: str) -> Any:
    """An attribute that scikit-learn's `fit` sets."""
    if not hasattr(model, attribute):
        raise UserError(f"the {type(model).__name__} is not fitted. Call its `fit`.", key="start")
    return getattr(model, attribute)
