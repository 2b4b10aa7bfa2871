"""Keeps the C library from handing each large array back to the system, which must then clear it again."""

import ctypes
import sys
from functools import cache

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
"""The names of glibc's settings."""
_KEPT_BYTES, _LARGEST_BYTES = 256 << 20, 32 << 20


@cache
def keep_freed_memory() -> None:
    """Only for our own processes. Dask's workers would otherwise spend a third of their time on that."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_TRIM_THRESHOLD, _KEPT_BYTES)
        mallopt(_MMAP_THRESHOLD, _LARGEST_BYTES)
