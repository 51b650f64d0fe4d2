"""Layers ahead of the hidden ones, which turn an image or a sequence into one vector."""

from collections.abc import Sequence

from ..dataset import Dataset
from ..spec import Spec
from .wiring import Wiring


class AnyEncoderLayer(Spec, frozen=True):
    pass


def encode(
    wiring: Wiring, layers: Sequence[AnyEncoderLayer], dataset: Dataset, bias: bool
) -> tuple[int, Sequence[str]]:
    """Add the layers after `wiring.x`. Gives the last node, (rows, units), and its units' names."""
    return wiring.x, dataset.pipeline.names
