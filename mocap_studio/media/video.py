"""The picture that a video or an image sequence shows at a time."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mocap_studio.errors import FileError
from mocap_studio.maths import Array
from mocap_studio.media.containers import decoding, opened
from mocap_studio.model.media import Reference

if TYPE_CHECKING:
    from av import VideoFrame

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".tga", ".dpx", ".exr")
LONGEST_SIDE = 1280
_CACHED_PICTURES = 48
_SEEK_BEYOND = 1.0
"""Seconds ahead, up to which decoding on is quicker than seeking."""
_SLACK = 1e-3
"""Some containers round times to milliseconds."""


def numbered_images(path: Path) -> dict[int, Path]:
    """The sequence that an image belongs to, in order."""
    if not (match := re.fullmatch(r"(.*?)\d+", path.stem)):
        return {0: path}
    pattern = re.compile(rf"{re.escape(match[1])}(\d+){re.escape(path.suffix)}")
    return dict(sorted((int(m[1]), one) for one in path.parent.iterdir() if (m := pattern.fullmatch(one.name))))


class VideoReader:
    """For one thread at a time."""

    def __init__(self, reference: Reference) -> None:
        self.path = path = Path(reference.path)
        self._cache: OrderedDict[int, Array | None] = OrderedDict()
        self._frames: Iterator[VideoFrame] = iter(())
        self._present: VideoFrame | None = None
        self._following: VideoFrame | None = None
        with decoding(path):
            self._container = opened(path, "video")
            self._images = numbered_images(path) if path.suffix.lower() in IMAGE_SUFFIXES else {}
        self._numbers, self._stream = list(self._images), self._container.streams.video[0]
        self._stream.thread_type = "AUTO"
        self._origin = float((self._stream.start_time or 0) * (self._stream.time_base or 0))
        self.fps = reference.fps if self._images else float(self._stream.guessed_rate or reference.fps)
        self._pixel_aspect = float(self._stream.sample_aspect_ratio or 1)

    def close(self) -> None:
        self._container.close()

    def picture(self, seconds: float) -> Array | None:
        """(height, width, RGB), or None before the start and after the end. A lone image shows at all times."""
        index = 0 if len(self._images) == 1 else int(np.floor((seconds + _SLACK) * self.fps))
        if index < 0:
            return None
        if index not in self._cache:
            with decoding(self.path):
                frame = self._image(index) if self._images else self._frame(index / self.fps + self._origin + _SLACK)
                self._cache[index] = None if frame is None else _upright(frame, self._pixel_aspect)
            if len(self._cache) > _CACHED_PICTURES:
                self._cache.popitem(last=False)
        self._cache.move_to_end(index)
        return self._cache[index]

    def _image(self, index: int) -> VideoFrame | None:
        """An image is held over any numbers that are missing after it."""
        if (number := self._numbers[0] + index) > self._numbers[-1]:
            return None
        path = self._images[self._numbers[bisect_right(self._numbers, number) - 1]]
        with decoding(path), opened(path, "video") as container:
            return next(container.decode(video=0), None)

    def _frame(self, time: float) -> VideoFrame | None:
        if self._present is None or not 0 <= time - self._present.time <= _SEEK_BEYOND:
            self._seek(time)
        while self._following is not None and (self._present is None or self._following.time <= time):
            self._present, self._following = self._following, next(self._frames, None)
        ended = self._present is None or (self._following is None and time >= self._present.time + 1 / self.fps)
        return None if ended else self._present

    def _seek(self, time: float) -> None:
        """To a key frame before that time. Some containers land late, and are asked again for an earlier one."""
        for lead in (0, 1, 10):
            self._container.seek(int((time - lead) / (self._stream.time_base or 1)), stream=self._stream)
            self._frames = self._container.decode(self._stream)
            self._present, self._following = None, next(self._frames, None)
            if self._following is not None and self._following.pts is None:
                raise FileError(self.path, "its frames have no times. Convert it to MP4 or MOV.")
            if self._following is not None and self._following.time <= time:
                return


def _upright(frame: VideoFrame, pixel_aspect: float) -> Array:
    """With square pixels, which DV and anamorphic video lack. Phones store it on its side, with a note to turn it."""
    shown = frame.width * pixel_aspect, frame.height
    shrink = min(LONGEST_SIDE / max(shown), 1)
    width, height = (max(round(side * shrink), 1) for side in shown)
    pixels = frame.to_ndarray(width=width, height=height, format="rgb24")
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))
