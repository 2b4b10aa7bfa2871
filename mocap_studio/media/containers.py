"""Opens a local video or sound file, and finds its place on the timecode's clock."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from mocap_studio.errors import FileError, MocapError
from mocap_studio.installation import install_advice
from mocap_studio.model.media import Kind

if TYPE_CHECKING:
    from av.container import InputContainer

INSTALL = f"{install_advice('video')}."
_LOCAL_ONLY = {"protocol_whitelist": "file", "pattern_type": "none"}
"""A playlist may name addresses, and FFmpeg would take a % in an image's name for a pattern."""
_TIMECODE = re.compile(r"(\d\d):(\d\d):(\d\d)([:;.])(\d{2,3})")


def require_av() -> None:
    try:
        import av  # noqa: F401
    except ImportError as error:
        raise MocapError(f"Video and sound need PyAV. {INSTALL}") from error


@contextmanager
def decoding(path: Path) -> Iterator[None]:
    """Puts FFmpeg's errors in plain words."""
    require_av()
    import av

    try:
        yield
    except (av.FFmpegError, OSError) as error:
        raise FileError(path, f"cannot be read as video or sound ({error.strerror}).") from error


def opened(path: Path, kind: Kind) -> InputContainer:
    """It has a stream of that kind. Call within `decoding`."""
    import av

    if not os.path.isfile(path):  # noqa: PTH113  (never raises)
        raise FileError(path, f"the {kind} file is missing. If it has moved, attach it again.")
    container = av.open(f"file:{path.absolute()}", "r", container_options=_LOCAL_ONLY, metadata_errors="replace")
    streams = container.streams.video if kind == "video" else container.streams.audio
    if not streams or streams[0].codec_context is None:
        container.close()
        raise FileError(path, f"holds no {kind} that can be played.")
    return container


def clock_span(path: Path, kind: Kind) -> tuple[float, float] | None:
    """When the file starts and ends by its own timecode, in real seconds; None if it has none."""
    with decoding(path), opened(path, kind) as container:
        start = _stated_start(container)
        return None if start is None else (start, start + (container.duration or 0) / 1e6)


def _stated_start(container: InputContainer) -> float | None:
    streams = container.streams
    samples = container.metadata.get("time_reference", "")  # Broadcast WAV
    if samples.isdecimal() and streams.audio and streams.audio[0].rate:
        return int(samples) / streams.audio[0].rate
    rate = streams.video[0].guessed_rate if streams.video else None
    for metadata in (container.metadata, *(stream.metadata for stream in streams)):
        if rate and (match := _TIMECODE.fullmatch(metadata.get("timecode") or metadata.get("TIMECODE", ""))):
            minutes, nominal = int(match[1]) * 60 + int(match[2]), round(rate)
            dropped = 0 if match[4] == ":" else nominal // 15 * (minutes - minutes // 10)
            return float(((minutes * 60 + int(match[3])) * nominal + int(match[5]) - dropped) / rate)
    return None
