"""Every layer that `model.encoder` can list."""

from collections.abc import Sequence

from . import residual
from .convolution import Conv
from .dense import Dense
from .dropout import Dropout
from .embedding import Embedding
from .layer_norm import LayerNorm
from .lstm import Lstm
from .pooling import Pool
from .rnn import Rnn


class Residual(residual.Residual, frozen=True, kw_only=True, tag="residual"):
    """A block may hold any layer, itself included, and only here are they all known."""

    layers: Sequence["AnyLayer"]


AnyLayer = Dense | Dropout | LayerNorm | Residual | Embedding | Conv | Pool | Rnn | Lstm
