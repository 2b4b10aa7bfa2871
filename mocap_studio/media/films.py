"""Encodes pictures as an MP4 or a GIF."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from mocap_studio.maths import Array
from mocap_studio.media.sound import RATE
from mocap_studio.progress import Progress, counted

if TYPE_CHECKING:
    from av import AudioFrame, VideoFrame

_PALETTE_PICTURES = 6
_BT709 = 1


@dataclass(frozen=True)
class Film:
    picture: Callable[[int], Array]
    """By number: (height, width, RGB)."""
    count: int
    rate: Fraction
    size: tuple[int, int]

    def frame(self, number: int) -> VideoFrame:
        import av

        frame = av.VideoFrame.from_ndarray(self.picture(number), format="rgb24")
        frame.pts, frame.time_base = number, 1 / self.rate
        return frame


def write_mp4(stream: BinaryIO, film: Film, sound: Array | None, progress: Progress) -> None:
    """H.264 and AAC, which every player has. sound: as `read_sound` gives it."""
    import av

    converter = av.video.reformatter.VideoReformatter()
    with av.open(stream, "w", format="mp4") as container:
        video = container.add_stream("h264", film.rate, {"crf": "20", "preset": "veryfast"})
        (video.width, video.height), video.pix_fmt = film.size, "yuv420p"
        video.codec_context.colorspace = _BT709
        audio = None if sound is None else container.add_stream("aac", RATE, layout="stereo")
        for number in counted(range(film.count), progress):
            frame = converter.reformat(film.frame(number), format="yuv420p", dst_colorspace=_BT709)
            container.mux(video.encode(frame))
            if audio is not None and sound is not None:
                for piece in _sound_during(sound, number, film.rate):
                    container.mux(audio.encode(piece))
        container.mux(video.encode(None))
        if audio is not None:
            container.mux(audio.encode(None))


def _sound_during(sound: Array, number: int, rate: Fraction) -> Iterator[AudioFrame]:
    import av

    first, stop = (round(edge * RATE / rate) for edge in (number, number + 1))
    if first < len(sound):
        piece = av.AudioFrame.from_ndarray(sound[first:stop].reshape(1, -1), format="s16", layout="stereo")
        piece.sample_rate, piece.pts, piece.time_base = RATE, first, Fraction(1, RATE)
        yield piece


def write_gif(stream: BinaryIO, film: Film, progress: Progress) -> None:
    """One palette, taken from a few of the pictures, serves all: nothing flickers, and only changes are stored."""
    import av

    graph, (width, height) = av.filter.Graph(), film.size
    pictures, samples = (
        graph.add_buffer(width=width, height=height, format=av.VideoFormat("rgb24"), time_base=1 / film.rate)
        for _ in range(2)
    )
    palette, indexed, sink = graph.add("palettegen"), graph.add("paletteuse", "dither=none"), graph.add("buffersink")
    samples.link_to(palette)
    pictures.link_to(indexed, 0, 0)
    palette.link_to(indexed, 0, 1)
    indexed.link_to(sink)
    graph.configure()
    for number in np.unique(np.linspace(0, film.count - 1, _PALETTE_PICTURES).astype(int)).tolist():
        samples.push(film.frame(number))
    samples.push(None)
    with av.open(stream, "w", format="gif") as container:
        video = container.add_stream("gif", film.rate)
        assert isinstance(video, av.VideoStream)
        video.width, video.height, video.pix_fmt = width, height, "pal8"
        for number in counted(range(film.count + 1), progress):
            pictures.push(film.frame(number) if number < film.count else None)
            while True:
                try:
                    frame = sink.pull()
                except (BlockingIOError, EOFError):
                    break
                assert isinstance(frame, av.VideoFrame)
                container.mux(video.encode(frame))
        container.mux(video.encode(None))
