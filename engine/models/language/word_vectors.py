"""An embedding's vectors: which of them point alike, and a flat map of them that holds still.

The usual map is PCA: the two directions along which the vectors differ most. But an eigenvector
has no sign of its own, and two of them trade places when their eigenvalues cross, so from one step
to the next such a map flips and spins. This one starts from two fixed directions, and leans them
into the plane that PCA would choose. That is a smooth function of the vectors alone, so the map
moves only as they do, and a step looks the same however it was reached.
"""

import numpy as np

from ...arrays import Array
from ..parameters import Parameters

# A direction with nine tenths of the second one's variance counts 0.9 to this power. A higher
# power keeps closer to PCA's plane, and turns more quickly when two directions trade places.
SHARPNESS = 3


def word_vectors(parameters: Parameters, weights: Array) -> Array:
    """(words, size). An embedding is always the first layer."""
    return parameters.view(parameters.layers[0].matrix, weights)


@np.errstate(all="ignore")
def lengths_of_vectors(vectors: Array) -> Array:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


@np.errstate(all="ignore")
def cosines_with(vectors: Array, word: int, lengths: Array | None = None) -> Array:
    """For each word: 1 if its vector points the same way as this word's, and −1 if the opposite."""
    lengths = lengths_of_vectors(vectors) if lengths is None else lengths
    return np.nan_to_num(vectors.dot(vectors[word]) / (lengths * lengths[word]))


@np.errstate(all="ignore")
def directions(vectors: Array) -> Array:
    """Each vector at a length of 1, so that words lie close if their cosine is high."""
    vectors = vectors.astype(float)
    scaled = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.nan_to_num(scaled, posinf=0, neginf=0)


def steady_plane(centred: Array) -> Array:
    """(size, 2): two directions at right angles, near the plane in which these points vary most."""
    _, spreads, axes = np.linalg.svd(centred, full_matrices=False)
    second = spreads[min(1, len(spreads) - 1)] or 1.0
    attraction = np.minimum(spreads / second, 1) ** (2 * SHARPNESS)
    leaning = (axes.T * attraction) @ axes[:, :2]
    # Of all pairs at right angles, this is the nearest to the leaning ones.
    left, _, right = np.linalg.svd(leaning, full_matrices=False)
    return left @ right
