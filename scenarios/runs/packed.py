"""How a run file holds an array."""

from __future__ import annotations

import math
import zlib
from contextlib import suppress
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from ...engine import limits
from ...engine.arrays import Array
from ...engine.errors import UserError

COMPRESSED_FROM = 2**20  # bytes


class Packed(Struct):
    """An array of little-endian numbers, which JSON holds in base64."""

    shape: list[int]
    data: bytes
    dtype: Literal["float64", "float32"] = "float64"
    # If so, `data` is a zlib stream of every number's first byte, then every second, and so on.
    # That puts the signs and exponents together, and they are what repeats.
    compressed: bool = False

    def __post_init__(self) -> None:
        if min(self.shape, default=0) < 0 or self._size > 4 * limits.FILE_BYTES:
            raise ValueError("an array has an impossible shape")
        # zlib shrinks nothing by much more than a thousand times.
        fits = (
            self._size <= 1100 * len(self.data) if self.compressed else self._size == len(self.data)
        )
        if not fits:
            raise ValueError("an array does not have its stated shape")

    @property
    def _size(self) -> int:
        return np.dtype(self.dtype).itemsize * math.prod(self.shape)

    @classmethod
    def of(cls, array: Array) -> Packed:
        dtype = "float32" if array.dtype == np.float32 else "float64"
        numbers = np.ascontiguousarray(array, _little_endian(dtype)).ravel()
        if numbers.nbytes < COMPRESSED_FROM:
            return cls(list(array.shape), numbers.tobytes(), dtype)
        compressor = zlib.compressobj(strategy=zlib.Z_RLE)  # This seeks no repeats, so it is quick.
        planes = numbers.view(np.uint8).reshape(len(numbers), -1).T
        parts = [compressor.compress(plane.tobytes()) for plane in planes]
        return cls(list(array.shape), b"".join([*parts, compressor.flush()]), dtype, True)

    def unpack(self) -> Array:
        data = self._decompressed() if self.compressed else self.data
        stored = np.frombuffer(data, _little_endian(self.dtype))
        return stored.reshape(self.shape).astype(self.dtype)

    def _decompressed(self) -> Any:
        with suppress(zlib.error):
            if (
                len(data := zlib.decompressobj().decompress(self.data, self._size + 1))
                == self._size
            ):
                planes = np.frombuffer(data, np.uint8).reshape(np.dtype(self.dtype).itemsize, -1)
                return np.stack(list(planes), axis=1)
        raise UserError(
            "The run file is damaged: an array does not have its stated shape. "
            "Use another copy, or save the run again."
        )


def _little_endian(dtype: str) -> np.dtype[Any]:
    return np.dtype(dtype).newbyteorder("<")
