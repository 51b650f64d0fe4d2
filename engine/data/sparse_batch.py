"""A batch's sparse matrix, made without the checks of SciPy's constructor.

Those take three times as long as the product that the matrix is made for, and they are made again
for its transpose. The arrays here come from a matrix that has already passed them.
"""

from functools import cache
from typing import Any

from scipy.sparse import csc_array, csr_array

from ..arrays import Array


class SparseBatch(csr_array):
    def astype(self, dtype: Any, casting: Any = "unsafe", copy: bool = True) -> Any:
        """SciPy's own would also sort each row. The result has its own copy of the indices."""
        values = self.data.astype(dtype, casting=casting, copy=copy)
        return sparse_batch(values, self.indices.copy(), self.indptr, self.shape)

    def transpose(self, axes: Any = None, copy: bool = False) -> Any:
        if copy or axes is not None or self.ndim != 2:
            return super().transpose(axes, copy)
        rows, columns = self.shape  # pyright: ignore[reportOptionalIterable, reportGeneralTypeIssues]
        return _unchecked(csc_array, self.data, self.indices, self.indptr, (columns, rows))


def sparse_batch(values: Array, columns: Any, starts: Any, shape: Any) -> Any:
    """`columns` and `starts` are as in any compressed sparse row matrix."""
    return _unchecked(SparseBatch, values, columns, starts.astype(columns.dtype), shape)


def _unchecked(kind: Any, data: Array, indices: Any, indptr: Any, shape: tuple[int, int]) -> Any:
    matrix = object.__new__(kind)
    vars(matrix).update(_blank(kind), data=data, indices=indices, indptr=indptr, _shape=shape)
    # `_shape` is private to SciPy. If a release renames it, this is only slower.
    return matrix if matrix.shape == shape else kind((data, indices, indptr), shape)


@cache
def _blank(kind: Any) -> dict[str, Any]:
    return vars(kind((1, 1)))
