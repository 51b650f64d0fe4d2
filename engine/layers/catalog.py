"""Every layer that `model.encoder` can list."""

from collections.abc import Sequence

from . import residual
from .attention import Attention
from .bigram import Bigram
from .convolution import Conv
from .dense import Dense
from .dropout import Dropout
from .embedding import Embedding
from .last_tokens import LastTokens
from .layer_norm import LayerNorm
from .lstm import Lstm
from .pooling import Pool
from .position import Position
from .rnn import Rnn
from .transformer import Transformer


class Residual(residual.Residual, frozen=True, kw_only=True, tag="residual"):
    """A block may hold any layer, itself included, and only here are they all known."""

    layers: Sequence["AnyLayer"]


AnyLayer = (
    Dense | Dropout | LayerNorm | Residual | Embedding | Conv | Pool | Rnn | Lstm
    | Bigram | LastTokens | Position | Attention | Transformer
)  # fmt: skip
