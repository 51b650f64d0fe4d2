"""Reads a PyTorch Sequential of linear layers and activations."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...engine.errors import UserError
from .imported import DenseLayer, Imported, kind_of, refusal

# Each with the settings under which it computes what our activation of that name does.
ACTIVATIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "ReLU": ("relu", {}),
    "Tanh": ("tanh", {}),
    "Sigmoid": ("sigmoid", {}),
    "LeakyReLU": ("leaky-relu", {"negative_slope": 0.01}),
    "GELU": ("gelu", {"approximate": "tanh"}),
}
IDLE = ("Identity", "Flatten", "Dropout")  # These change nothing when a table's row is predicted.
TO_PROBABILITIES = ("Sigmoid", "Softmax", "LogSoftmax")  # As the last layer, our loss does this.
_CURE = (
    f"A Sequential may hold Linear, {', '.join([*ACTIVATIONS, *IDLE])}, "
    "and may end with Softmax or LogSoftmax."
)


def from_torch(model: Any) -> Imported:
    modules = list(_modules(model, ""))
    dropout = [module.p for _, kind, module in modules if kind == "Dropout"]
    modules = [each for each in modules if each[1] not in IDLE]
    gives_probabilities = len(modules) > 1 and _makes_probabilities(*modules[-1][1:])
    layers: list[DenseLayer] = []
    previous, dtype = "", "float64"
    for path, kind, module in modules[:-1] if gives_probabilities else modules:
        if kind == "Linear":
            weights = _array(module.weight).T
            bias = np.zeros(weights.shape[1]) if module.bias is None else _array(module.bias)
            if layers and len(layers[-1].bias) != len(weights):
                given = len(layers[-1].bias)
                raise _refused(path, module, f"It is given {given} inputs. Correct its size.")
            layers.append(DenseLayer(weights, bias))
            dtype = "float64" if module.weight.element_size() == 8 else "float32"
        elif kind not in ACTIVATIONS:
            raise _refused(path, module, _CURE)
        elif previous != "Linear":
            raise _refused(path, module, "An activation must come straight after a Linear layer.")
        else:
            layers[-1].activation, needs = ACTIVATIONS[kind]
            for key, value in needs.items():
                if getattr(module, key) != value:
                    raise _refused(path, module, f"It can be imported only with {key}={value!r}.")
        previous = kind
    if not layers:
        raise refusal(f"a {type(model).__name__} with no Linear layer", _CURE)
    if layers[-1].activation != "linear":
        path, _, module = modules[-2 if gives_probabilities else -1]
        raise _refused(path, module, "The last Linear layer must give the scores as they are.")

    scores = len(layers[-1].bias)
    # Several sigmoids each set one class against the rest, which is what the logistic loss does.
    is_logistic = scores == 1 or modules[-1][1] == "Sigmoid"
    classifies = gives_probabilities or scores > 1
    return Imported(
        name=type(model).__name__,
        layers=layers,
        task="classify" if classifies else None,
        loss=("logistic" if is_logistic else "cross-entropy") if classifies else None,
        settings={"model.dtype": dtype} | ({"model.dropout": dropout[0]} if dropout else {}),
    )


def _modules(module: Any, path: str) -> Iterator[tuple[str, str, Any]]:
    """The path, kind and module of each layer in turn, through any Sequential inside another."""
    if type(module).forward.__qualname__ != "Sequential.forward":
        yield path, kind_of(module, "torch.nn.modules"), module
        return
    # named_children() would skip a module that is used twice, as one ReLU often is.
    for name, child in module._modules.items():
        yield from _modules(child, f"{path}.{name}" if path else name)


def _makes_probabilities(kind: str, module: Any) -> bool:
    """A softmax counts only if it is across the classes, and not across the batch."""
    return kind in TO_PROBABILITIES and getattr(module, "dim", None) in (None, 1, -1)


def _array(tensor: Any) -> Any:
    return tensor.detach().cpu().double().numpy().copy()


def _refused(path: str, module: Any, cure: str) -> UserError:
    name = type(module).__name__
    return refusal(f"layer {path}, {name}" if path else name, cure)
