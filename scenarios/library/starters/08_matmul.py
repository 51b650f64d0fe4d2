"""The matrix product: out[i, k] = the sum over j of x[i, j] × w[j, k].

x is (rows, inputs) and w is (inputs, units), so out and grad are (rows, units). A gradient always
has its input's shape. In numpy, a @ b is the matrix product and a.T is the transpose.
"""

from stepgrad.engine.autograd import Op


def forward(x, w):
    return x @ w


def gradient_of_x(grad, out, x, w):
    # x[i, j] reaches every out[i, k] in its row, and the gradients of those paths add up.
    raise NotImplementedError


def gradient_of_w(grad, out, x, w):
    # Which product of x and grad has the shape (inputs, units)?
    raise NotImplementedError


matmul = Op("my-matmul", forward, [gradient_of_x, gradient_of_w], elementwise=False)

# `check` tries these, which are small enough to work through by hand.
INPUTS = {
    "my-matmul": [
        [[1, 2, -1], [3, -2, 4]],  # x
        [[2, 1, -3, 1], [-1, 4, 2, 3], [5, -2, 1, 2]],  # w
    ]
}
