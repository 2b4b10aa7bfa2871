"""Generated video and sound, in which every moment can be told from the others."""

import wave

import numpy as np
import pytest

av = pytest.importorskip("av")  # skips every file of tests that imports this one

GREY_STEP = 4


def write_video(path, frames=60, rate=25, timecode=None, codec="h264", pixel_aspect=None):
    """Frame n is a grey of n times `GREY_STEP`."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, {"g": "12", "bf": "2", "crf": "8", "sc_threshold": "1000000000"})
        stream.width, stream.height, stream.pix_fmt = 96, 64, "yuv420p"
        if pixel_aspect:
            stream.codec_context.sample_aspect_ratio = pixel_aspect
        if timecode:
            container.metadata["timecode"] = timecode
        for number in range(frames):
            grey = np.full((64, 96, 3), number * GREY_STEP, np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(grey, format="rgb24")))
        container.mux(stream.encode(None))
    return path


def frame_number(pixels):
    return round(float(np.mean(pixels)) / GREY_STEP)


def write_clap(path, at=1.0, seconds=3.0, rate=44_100):
    """Silence, but for 50 ms of tone."""
    times = np.arange(round(seconds * rate)) / rate
    samples = 20_000 * np.cos(2 * np.pi * 1000 * (times - at)) * ((times >= at) & (times < at + 0.05))
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(samples.astype("<i2").tobytes())
    return path


def clap_time(samples, rate=48_000):
    loud = np.abs(samples[:, 0].astype(float))
    assert loud.max() > 0
    return np.argmax(loud > loud.max() / 2) / rate
