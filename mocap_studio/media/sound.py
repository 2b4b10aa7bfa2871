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
_HELD = 1e-7
"""A frame that plays fewer seconds is held, and silent."""


def sound_under(take: Take, sound: Reference, progress: Progress = silent) -> Array:
    """From the take's first frame to the end of its last. Where the take was retimed, it plays as a tape would."""
    if not sound.time_warp:
        return read_sound(Path(sound.path), sound.seconds_at(take.timebase, 0), take.frames / take.fps, progress)
    times = sound.times(take.timebase, np.arange(take.frames))
    steps = _frame_lengths(times, 1 / take.fps)
    first, last = min(times.min(), (times + steps).min()), max(times.max(), (times + steps).max())
    recorded = read_sound(Path(sound.path), first, last - first + 2 / RATE, progress)
    samples = np.zeros((max(round(take.frames / take.fps * RATE), 1), 2), np.int16)
    for start in range(0, len(samples), RATE):
        shares, whole = np.modf(np.arange(start, min(start + RATE, len(samples))) * take.fps / RATE)
        frames = np.minimum(whole.astype(int), take.frames - 1)
        later, index = np.modf((times[frames] + shares * steps[frames] - first) * RATE)
        a, b = (recorded[np.clip(index.astype(int) + n, 0, len(recorded) - 1)].astype(float) for n in (0, 1))
        held = np.abs(steps[frames, None]) < _HELD
        samples[start : start + RATE] = np.where(held, 0, np.round(a + (b - a) * later[:, None]))
    return samples


def _frame_lengths(times: Array, usual: float) -> Array:
    """The seconds of the file that each frame plays. At a cut it plays on as before, and does not wind across."""
    if len(times) < 2:
        return np.array([usual])
    steps = np.diff(times)
    around = np.pad(steps, 1, mode="reflect" if len(steps) > 1 else "edge")
    cuts = np.abs(steps) > 1.5 * np.maximum(np.maximum(np.abs(around[:-2]), np.abs(around[2:])), usual)
    steps = np.where(cuts, around[:-2], steps)
    return np.append(steps, steps[-1])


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
