"""The pastes that swap curves with their buffer, under a name of their own in the history."""

from __future__ import annotations

from dataclasses import dataclass

from mocap_studio.operations.curves.paste import Paste
from mocap_studio.operations.keys.adding import PasteKeys


@dataclass(frozen=True)
class SwapBuffer(Paste):
    """Write the samples of buffer curves over the present ones."""

    name = "swap-buffer"
    label = "Swap with buffer"


@dataclass(frozen=True)
class SwapBufferKeys(PasteKeys):
    """Put the keys of buffer curves in place of the present ones."""

    name = "swap-buffer-keys"
    label = SwapBuffer.label
