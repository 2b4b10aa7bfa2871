"""The three ways in which a C3D file stores its numbers."""

from __future__ import annotations

from enum import IntEnum

import numpy as np

from mocap_studio.maths import Array

BLOCK = 512


class Processor(IntEnum):
    INTEL = 84
    DEC = 85
    MIPS = 86

    def integers(self, raw: bytes) -> Array:
        """As int16 in this machine's byte order; so is every result here."""
        return np.frombuffer(raw, ">i2" if self is Processor.MIPS else "<i2").astype(np.int16, copy=False)

    def floats(self, raw: bytes) -> Array:
        if self is not Processor.DEC:
            return np.frombuffer(raw, ">f4" if self is Processor.MIPS else "<f4").astype(np.float32, copy=False)
        words = np.frombuffer(raw, "<u4")
        with np.errstate(all="ignore"):
            return ((words << 16) | (words >> 16)).view(np.float32) / np.float32(4)


def padded(raw: bytes) -> bytes:
    return raw + bytes(-len(raw) % BLOCK)
