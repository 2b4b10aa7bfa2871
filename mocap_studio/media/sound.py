"""A stretch of a sound file, as samples."""

from __future__ import annotations

from itertools import chain
from pathlib import Path

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.media.containers import decoding, opened
from mocap_studio.model.media import Reference
from mocap_studio.model.take import Take
from mocap_studio.progress import Progress, silent

RATE = 48_000
_RUN_UP = 0.5
"""Seconds that a decoder is given to settle after a seek."""


def sound_under(take: Take, sound: Reference, progress: Progress = silent) -> Array:
    """From the take's first frame to the end of its last."""
    return read_sound(Path(sound.path), sound.seconds_at(take.timebase, 0), take.frames / take.fps, progress)


def read_sound(path: Path, start: float, seconds: float, progress: Progress = silent) -> Array:
    """(samples, 2) of int16 at `RATE`, silent where the file has nothing. Only that stretch is decoded."""
    samples = np.zeros((max(round(seconds * RATE), 1), 2), np.int16)
    with decoding(path), opened(path, "sound") as container:
        import av

        stream, resampler = container.streams.audio[0], av.AudioResampler("s16", "stereo", RATE)
        if container.duration and start > container.duration / av.time_base:
            return samples
        start += (container.start_time or 0) / av.time_base
        if start > _RUN_UP:
            container.seek(int((start - _RUN_UP) * av.time_base))
        at: int | None = None
        for frame in chain(container.decode(stream), [None]):
            if at is None:
                at = round((((frame.time or 0) if frame else 0) - start) * RATE)
            for piece in resampler.resample(frame):
                block = piece.to_ndarray().reshape(-1, 2)[max(-at, 0) : max(len(samples) - at, 0)]
                samples[max(at, 0) :][: len(block)] = block
                at += piece.samples
            if at >= len(samples):
                break
            progress(max(at, 0) / len(samples))
    return samples
