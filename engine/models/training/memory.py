"""Keeps the memory that one pass frees at hand for the next."""

from functools import cache

import numpy as np

LARGEST_KEPT = 31 * 2**20  # bytes; glibc takes no notice of a block of 32 MB or more


@cache
def keep_freed_memory() -> None:
    """A pass makes megabytes of arrays and frees them all, and the C library hands them back to the
    system. The next pass must then have each page cleared and mapped again, which can take a third
    of its time. But glibc keeps twice as much as the largest block that it has seen freed. So one
    large block is made and dropped. It is never written to, and so takes no time or memory.
    """
    np.empty(LARGEST_KEPT, np.uint8)
