"""`model.notation = "layers"`: the nodes' names as textbooks and PyTorch's tutorials give them."""

from ..autograd import Node
from ..errors import UserError
from ..layers.dense import Dense
from ..layers.layer import Builder
from .settings import Model


def name_by_layer(builder: Builder, model: Model) -> None:
    """Layer n has the weights Wn, the biases bn, the sums zn and the activations an."""
    if model.encoder:
        message = 'the "layers" names are for a network with no encoder. Leave it out.'
        raise UserError(message, key="model.notation")
    names: dict[Node | None, str] = {}
    blocks = (block for block in builder.blocks if isinstance(block.layer, Dense))
    for number, block in enumerate(blocks, 1):
        assert block.weights
        names[block.weights.matrix.node] = f"W{number}"
        if bias := block.weights.bias:
            names[bias.node] = f"b{number}"
        names[block.out.node] = f"a{number}"
        names[block.sums or block.out.node] = f"z{number}"  # The last layer has no activation.
    words = {node.name: name for node, name in names.items() if node}
    for node in builder.nodes:  # Others are named after these, as `V·x` and `kept h` are.
        parts = (" ".join(words.get(w, w) for w in part.split()) for part in node.name.split("·"))
        node.name = "·".join(parts)
