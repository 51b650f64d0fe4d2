"""What a layer declares about the values that it learns."""

from collections.abc import Sequence

from msgspec import Struct

from ..autograd import Array, Node


class Parameter(Struct, frozen=True, eq=False):
    """One array of learned values. Its leaf may feed any number of nodes."""

    node: Node
    rows: Sequence[str]  # a name for each, as for the columns
    columns: Sequence[str]
    # With `model.init = "random"`, values are drawn from a normal distribution.
    mean: Array | float = 0.0
    std: float = 0.0
    penalised: bool = True  # whether L1, L2 and weight decay act on it

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def size(self) -> int:
        return len(self.rows) * len(self.columns)


class LayerWeights(Struct, frozen=True, eq=False):
    """A matrix with a row for each input and a column for each unit, and perhaps their biases."""

    name: str
    matrix: Parameter
    bias: Parameter | None = None
    numbered_inputs: bool = False  # an export gives its inputs' numbers, in place of their names
    has_units: bool = True  # the inputs of a [graph] are plain values, and lead to no unit

    @property
    def inputs(self) -> Sequence[str]:
        return self.matrix.rows

    @property
    def units(self) -> Sequence[str]:
        return self.matrix.columns

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return (self.matrix, self.bias) if self.bias else (self.matrix,)

    @property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(parameter.node for parameter in self.parameters)
