"""The same values in another shape, as when an image is laid out flat for a dense layer."""

from ..autograd import Op


def reshape(*shape: int) -> Op:
    """`shape` is that of one row."""
    return Op(
        "reshape",
        forward=lambda a: a.reshape(-1, *shape),
        backward=[lambda grad, out, a: grad.reshape(a.shape)],
        formula="reshape({0})",
        derivatives=["1"],
        elementwise=False,
    )
