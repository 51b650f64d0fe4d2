"""What a layer is, and the builder that it adds its nodes and weights to.

A layer holds settings and no numbers. Its `build` takes the signal from below, adds nodes through
the builder, and returns a `Block` that says what it made. layer_norm.py is a short example.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from msgspec import Struct

from .. import limits
from ..autograd import Array, Node, Op
from ..autograd.ops import ACTIVATIONS
from ..errors import UserError
from ..spec import Spec
from .activation_traits import Traits, traits_of
from .signal import Form, Signal, Working
from .weights import LayerWeights, Parameter
from .windows import Window

Activation = str  # the name of one that ops.py lists, or of an op of the user's
MOST_LAYERS = 1000
EMBED_FIRST = 'Start model.encoder with { kind = "embedding" }.'


class Layer(Spec, frozen=True, kw_only=True, tag_field="kind"):
    """One table of `model.encoder`. A subclass is tagged with its `kind`; its fields are keys."""

    takes: ClassVar[tuple[Form, ...]] = (Form.VECTOR, Form.SEQUENCE, Form.IMAGE)
    # Whether its first step multiplies the input by a matrix, or looks it up in one.
    takes_sparse: ClassVar[bool] = False

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def inner_layers(self) -> Sequence[Layer]:
        return ()

    @property
    def looks_ahead(self) -> bool:
        """Whether what it gives at a token may depend on later ones."""
        return False

    def build(self, builder: Builder, below: Signal, tag: str) -> Block:
        """`tag` numbers it among the layers of its kind, and is empty if it is the only one."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Block:
    """One layer, as it was built."""

    layer: Layer
    below: Signal
    out: Signal
    weights: LayerWeights | None = None
    sums: Node | None = None  # the weighted sums before an activation, or an LSTM's gates
    activation: str = ""
    window: Window | None = None
    # These only pace the training, so a rough figure will do. Each is for one position, which is
    # a token, a pixel of the output, or the whole of a vector.
    values: int = 0  # how many it works out; by default, three for each unit
    products: int | None = None  # how many it multiplies; by default, one for each weight
    pair_values: int = 0  # and the same again for each token that a token looks at
    pair_products: int = 0
    loop_cost: int = 0  # microseconds, where positions must be taken in turn
    bend: Op | None = None  # the activation itself, where a scenario chooses it

    @property
    def traits(self) -> Traits:
        return traits_of(self.bend or ACTIVATIONS[self.activation or "linear"])


class Noise(Struct, frozen=True):
    """A leaf that is filled at random for each update, and is 1 outside training."""

    node: Node
    shape: tuple[int, ...]  # for one row
    keep: float  # Each value is 1 / keep with this probability, and otherwise 0.
    key: int  # of its random stream


class Builder:
    """Gathers a network's nodes and weights, with what the views need to know of each."""

    def __init__(
        self,
        layers: Sequence[Layer] = (),
        bias: bool = True,
        causal: bool = False,
        context: int = 0,
        ops: Mapping[str, Op] = {},
    ) -> None:
        """`layers` are all that will be added, so that those of one kind can be numbered.

        `causal` says that each token is to predict the next, and so must not see it. `context` is
        the most tokens that a row can have. `ops` are the user's own.
        """
        self.bias, self.causal, self.context = bias, causal, context
        self.activations = {**ops, **ACTIVATIONS}
        self.nodes: list[Node] = []
        self.blocks: list[Block] = []
        self.layer_weights: list[LayerWeights] = []
        self.signals: dict[Node, Signal] = {}
        self.workings: dict[Node, Working] = {}
        self.feeds: list[Node] = []
        self.noises: list[Noise] = []
        self.sparse_input: Node | None = None
        self._kinds, self._added = Counter(layer.kind for layer in _nested(layers)), Counter()
        limits.require(self._kinds.total(), MOST_LAYERS, "layers", "Use fewer.")

    def chain(self, layers: Sequence[Layer], signal: Signal, key: str) -> Signal:
        """Add layers one after another. `key` is where the scenario lists them, for messages."""
        for number, layer in enumerate(layers, 1):
            try:
                signal = self.add(layer, signal)
            except UserError as error:
                raise error.within(f"{key}.{number}") from None
        return signal

    def add(self, layer: Layer, below: Signal) -> Signal:
        if below.form not in layer.takes:
            wanted = " or ".join(form.value for form in layer.takes)
            raise UserError(
                f"{layer.kind} takes {wanted}, but is given {below}. {self._cure(below)}"
            )
        if self.causal and layer.looks_ahead:
            raise UserError(
                f"this {layer.kind} layer would let a token see the one that it is to predict. "
                "Use a window, a recurrent layer or causal attention."
            )
        if below.node is self.sparse_input and not layer.takes_sparse:
            raise UserError(
                "Sparse input must feed a dense layer directly, so that only the rows of the "
                'features in use are updated. Put { kind = "dense", size = 16 } first.'
            )
        self._added[layer.kind] += 1
        tag = str(self._added[layer.kind]) if self._kinds[layer.kind] > 1 else ""
        block = layer.build(self, below, tag)
        self.blocks.append(block)
        return block.out

    def node(self, name: str, op: Op | None = None, *inputs: Node) -> Node:
        self.nodes.append(Node(name, op, *inputs))
        return self.nodes[-1]

    def apply(
        self, name: str, op: Op, *inputs: Node, like: Signal, working: Working | None = None
    ) -> Signal:
        """Add a node whose axes and units are those of `like`."""
        node = self.node(name, op, *inputs)
        self.signals[node] = replace(like, node=node)
        if working:
            self.workings[node] = working
        return self.signals[node]

    def feed(self, name: str) -> Node:
        """Add a leaf that the data fills, through `Inputs.extra`."""
        self.feeds.append(self.node(name))
        return self.feeds[-1]

    def noise(self, name: str, shape: tuple[int, ...], keep: float) -> Node:
        # The stream's key is the node's position, so a saved run needs the nodes in this order.
        key = len(self.nodes)
        self.noises.append(Noise(self.node(name), shape, keep, key))
        return self.noises[-1].node

    def weights(
        self,
        name: str,
        inputs: Sequence[str],
        units: Sequence[str],
        *,
        symbols: tuple[str, str | None],
        std: float,
        mean: Array | float = 0.0,
        bias_mean: Array | float = 0.0,
        penalised: bool = True,
        **options: Any,
    ) -> LayerWeights:
        """Add a matrix, with a row for each of `inputs` and a column for each of `units`.

        `name` is its title in the weights pane, and `symbols` are the names of its node and of its
        bias's. There is no bias if the second is None, or if the model has no biases. Random first
        values have this `mean` and `std`. `options` are the last fields of `LayerWeights`.
        """
        self.require_room(len(inputs), len(units))
        matrix, bias = Parameter(self.node(symbols[0]), inputs, units, mean, std, penalised), None
        if self.bias and symbols[1]:
            bias = Parameter(self.node(symbols[1]), ["bias"], units, bias_mean, penalised=False)
        self.layer_weights.append(LayerWeights(name, matrix, bias, **options))
        return self.layer_weights[-1]

    def require_room(self, inputs: int, units: int, cure: str = "Make this layer smaller.") -> None:
        """Refuse a matrix that is too large. Call it before so much as the names are made."""
        earlier = sum(p.size for weights in self.layer_weights for p in weights.parameters)
        limits.require(earlier + inputs * units, limits.PARAMETERS, "parameters", cure)
        limits.require(max(inputs, units), limits.FEATURES, "inputs or units", cure)

    def _cure(self, signal: Signal) -> str:
        if signal.form is Form.TOKENS:
            return EMBED_FIRST
        if self.blocks:
            return "Remove this layer, or move it earlier."
        if signal.form is Form.IMAGE:
            return "Use conv and pool layers on an image."
        return 'Use one [[features]] table alone, of kind "pixels" or "tokens".'


def initial_std(inputs: int, activation: str = "") -> float:
    """The standard deviation of random weights that keeps a layer's outputs the size of its inputs.

    ReLU and its kin silence half of their inputs, so they need twice the variance.
    """
    return ((2 if activation in ("relu", "leaky-relu", "gelu") else 1) / max(inputs, 1)) ** 0.5


def _nested(layers: Sequence[Layer]) -> Iterator[Layer]:
    for layer in layers:
        yield layer
        yield from _nested(layer.inner_layers)
