"""Attaching video and sound, and reading them in sync."""

import struct
import sys
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from mocap_studio.errors import FileError, MocapError
from mocap_studio.media.sound import read_sound, sound_under
from mocap_studio.media.video import VideoReader
from mocap_studio.model.media import Reference
from mocap_studio.model.timebase import Timebase
from tests.builders import do, swaying_take
from tests.footage import GREY_STEP, av, clap_time, frame_number, write_clap, write_video


def take_at(start, rate=100):
    return replace(swaying_take(200), timebase=Timebase(Fraction(rate), start=Fraction(start)))


def seen(take, frame):
    video = take.media.video
    picture = VideoReader(video).picture(video.seconds_at(take.timebase, frame))
    return None if picture is None else frame_number(picture)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "mov", "ts"])
def test_any_order_of_times_gives_the_right_pictures(tmp_path, suffix):
    path = write_video(tmp_path / f"50% a:b.{suffix}", rate=Fraction(30000, 1001))
    reader = VideoReader(Reference(str(path), 0))
    for number in [*np.random.default_rng(0).permutation(60).tolist(), *range(60)]:
        assert frame_number(reader.picture(number * 1001 / 30000)) == number
    assert [reader.picture(time) for time in (-0.1, 2.01, 500)] == [None] * 3
    assert frame_number(reader.picture(0)) == 0


def test_timecode_places_a_video_and_cuts_keep_it_in_sync(tmp_path):
    path = write_video(tmp_path / "a.mov", timecode="01:00:00:05")
    take = do(take_at(3601), f"attach-video file='{path}'").take
    assert (seen(take, 0), seen(take, 100), seen(take, 199)) == (20, 45, None)
    assert seen(do(take, "trim start=100").take, 0) == 45
    assert seen(do(take, "resample fps=50").take, 50) == 45
    assert seen(do(take, "attach-video offset=0.4").take, 100) == 15
    assert do(take, "detach-media").take.media.video is None


def test_drop_frame_timecode_is_the_takes_own(tmp_path):
    rate = Fraction(30000, 1001)
    path = write_video(tmp_path / "a.mov", rate=rate, timecode="00:11:00;04")
    take = replace(swaying_take(200), timebase=Timebase(rate, start=19_700 / rate, drop_frame=True))
    take = do(take, f"attach-video file='{path}'").take
    assert seen(take, take.timebase.frame_of("00:11:00;14", 200)) == 10


def test_a_timecode_far_from_the_takes_is_told_and_not_used(tmp_path):
    result = do(take_at(0), f"attach-video file='{write_video(tmp_path / 'a.mov', timecode='10:00:00:00')}'")
    assert "does not overlap" in result.warnings[0]
    assert seen(result.take, 0) == 0


def test_an_image_sequence_goes_by_number_and_holds_over_a_hole(tmp_path):
    for number in (8, 9, 11):
        grey = np.full((8, 8, 3), number * GREY_STEP, np.uint8)
        av.VideoFrame.from_ndarray(grey, format="rgb24").save(tmp_path / f"shot2.{number}.png")
    take = do(take_at(0), f"attach-video file='{tmp_path / 'shot2.9.png'}' fps=10").take
    assert [seen(take, frame) for frame in range(0, 50, 10)] == [8, 9, 9, 11, None]


@pytest.mark.parametrize("start", [-0.5, 0, 0.3, 1.8])
def test_a_stretch_of_sound_is_placed_to_the_millisecond(tmp_path, start):
    path = write_clap(tmp_path / "a.wav", at=2)
    assert clap_time(read_sound(path, start, 4)) == pytest.approx(2 - start, abs=1e-3)
    assert not read_sound(path, 50, 1).any()


def test_a_broadcast_wav_is_placed_by_its_time_stamp(tmp_path):
    path = write_clap(tmp_path / "a.wav")
    plain, stamp = path.read_bytes(), (bytes(338) + struct.pack("<Q", 44_100 * 3600)).ljust(602, b"\0")
    body = plain[8:36] + b"bext" + struct.pack("<I", len(stamp)) + stamp + plain[36:]
    path.write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    take = do(take_at("3600.25"), f"attach-sound file='{path}'").take
    assert clap_time(sound_under(take, take.media.sound)) == pytest.approx(0.75, abs=1e-3)


def test_wrong_files_are_refused_plainly(tmp_path):
    (tmp_path / "junk.mp4").write_bytes(b"junk" * 99)
    write_clap(tmp_path / "a.wav")
    for name, cause in (("gone.mp4", "is missing"), ("junk.mp4", "cannot be read"), ("a.wav", "holds no video")):
        with pytest.raises(FileError, match=f"{name}.*{cause}"):
            do(take_at(0), f"attach-video file='{tmp_path / name}'")


def test_without_pyav_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(MocapError, match=r"mocap-studio\[video\]"):
        do(take_at(0), "attach-sound file=a.wav")
