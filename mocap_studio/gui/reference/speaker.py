"""Plays samples on the sound device, from where it is told and at any speed."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.media.containers import INSTALL
from mocap_studio.media.sound import RATE

_PERIOD_MS, _PERIODS = 20, 3
LATENCY = (_PERIODS - 1) * _PERIOD_MS / 1000
"""Seconds from handing samples over to hearing them."""
_MOST_DRIFT = 0.06
"""Seconds. A correction clicks, so small ones are not made."""


class Speaker:
    def __init__(self) -> None:
        self.problem = ""
        """Why nothing can be heard."""
        self._device: Any = None
        self._samples: Array | None = None
        self._position, self._speed = 0.0, 1.0

    def open(self) -> None:
        """Tries once. It can be slow, so call it on a worker."""
        if self._device is not None or self.problem:
            return
        try:
            import miniaudio
        except ImportError:
            self.problem = f"Playing sound needs miniaudio. {INSTALL}"
            return
        stream = self._stream()
        next(stream)
        try:
            device = miniaudio.PlaybackDevice(sample_rate=RATE, buffersize_msec=_PERIOD_MS, callback_periods=_PERIODS)
            device.start(stream)
            self._device = device
        except miniaudio.MiniaudioError:
            self.problem = "There is no sound device, so playback is silent."

    def close(self) -> None:
        if self._device is not None:
            self._device.close()
        self._device = None

    def follow(self, samples: Array, seconds: float, speed: float, uncertainty: float) -> None:
        """Play on, unless that is too far from this time, which is known to within `uncertainty` seconds."""
        wanted = (seconds + LATENCY * speed) * RATE
        if samples is not self._samples or abs(self._position - wanted) > (_MOST_DRIFT * speed + uncertainty) * RATE:
            self._position = wanted
        self._samples, self._speed = samples, speed

    def hush(self) -> None:
        self._samples = None

    def _stream(self) -> Generator[bytes, int, None]:
        """Runs on the device's thread, which sends the number of samples that it needs."""
        count = yield b""
        while True:
            block, samples, position, speed = np.zeros((count, 2), np.int16), self._samples, self._position, self._speed
            if samples is not None:
                self._position = position + count * speed
                picks = (position + np.arange(count) * speed).astype(int)
                picks = picks[picks < len(samples)]
                block[: len(picks)] = samples[picks]
            count = yield block.tobytes()
