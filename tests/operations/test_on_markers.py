"""Cleaning and hand edits on markers, rigid bodies and scalar channels."""

from dataclasses import replace

import numpy as np
import pytest

from mocap_studio.errors import MocapError
from mocap_studio.maths import quaternions
from mocap_studio.model.building import free_segments
from mocap_studio.model.markers import joint_seen, marker_curves, marker_positions
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.space import Space
from tests.builders import do, marker_take, swaying_take, with_recordings

GAP, JAW, X = slice(80, 100), Channel("JawOpen", "value"), Channel("LASI", "px")


def with_places(take, places):
    return take.with_curves(marker_curves(take.markers, places))


def rigid_take(places):
    skeleton, curves = free_segments(["Bat"], places[:, :1], quaternions.identity(places.shape[2])[:, None])
    return replace(marker_take(), skeleton=skeleton, curves=curves)


@pytest.mark.parametrize(
    "step",
    [
        "smooth cutoff=6",
        "smooth cutoff=6 method=gaussian start=70 end=90",
        "smooth cutoff=6 method=savitzky-golay",
        "offset amount=2 start=70 end=90 falloff=0.3",
        "scale factor=2 about=first start=90 end=150",
        "set-value value=1 start=70 end=90 falloff=0.3",
        "brush dabs=75,85,95,105 strength=1",
    ],
)
def test_gaps_stay_and_do_not_spread(step):
    take = marker_take()
    edited = do(take, step).take
    assert all(np.array_equal(np.isnan(edited.curves[c]), np.isnan(samples)) for c, samples in take.curves.items())
    assert edited.curves[X] is not take.curves[X] and edited.curves[JAW] is not take.curves[JAW]


@pytest.mark.parametrize("step", ["smooth cutoff=4", "despike", "brush dabs=75,85,95,105"])
@pytest.mark.parametrize("kind", ["px", "tx"])
def test_a_stretch_knows_nothing_of_the_next(step, kind):
    places = marker_positions(marker_take())
    moved = places + 50 * (np.arange(240) >= GAP.stop)
    takes = (rigid_take(p) if kind == "tx" else with_places(marker_take(), p) for p in (places, moved))
    channel = Channel("Bat" if kind == "tx" else "LASI", kind)
    near, far = (do(take, step).take.curves[channel] for take in takes)
    assert np.allclose(near[: GAP.start], far[: GAP.start]) and np.allclose(near[GAP.stop :] + 50, far[GAP.stop :])


def test_the_automatic_cutoff_removes_noise_from_short_stretches_too():
    take = marker_take(1200)
    clean = marker_positions(take)
    clean[:, 0, [600, 615]] = np.nan
    noisy = clean + np.random.default_rng(0).normal(0, 0.2, clean.shape)
    result = do(with_places(take, noisy), "smooth markers=LASI")
    errors = marker_positions(result.take) - clean
    assert np.nanstd(errors[:, 0]) < 0.12 and errors[:, 0, 601:615].std() < 0.8 * (noisy - clean)[:, 0, 601:615].std()
    assert np.array_equal(marker_positions(result.take)[:, 1], noisy[:, 1]) and "at LASI" in result.report


def test_a_smoothed_weight_stays_between_0_and_1():
    take = marker_take().with_curves({JAW: (np.arange(240) // 40 % 2).astype(float)})
    smooth = do(take, "smooth cutoff=5 markers=Jaw*").take.curves[JAW]
    assert (smooth.min(), smooth.max()) == (0, 1) and 0.3 < smooth[40] < 0.7


def test_the_report_says_how_far_a_channel_changed():
    report = do(marker_take(), "offset amount=0.25 markers=JawOpen start=7 end=7").report
    assert report.endswith("JawOpen changed by up to 0.25, on frame 7.")


def test_despike_mends_markers_and_channels_and_nothing_else():
    take = with_recordings(swaying_take())
    places, jaw = marker_positions(take), take.curves[JAW].copy()
    places[1, 0, 150] += 8
    jaw[30] -= 0.5
    result = do(with_places(take, places).with_curves({JAW: jaw}), "despike")
    assert result.summary == "Mended 2 pops on 1 marker and 1 channel."
    assert {(place.joint, place.start) for place in result.places} == {("LASI", 150), ("JawOpen", 30)}
    for channel, samples in take.curves.items():
        assert np.allclose(result.take.curves[channel], samples, atol=0.02, equal_nan=True)


def test_despike_leaves_a_jump_of_all_markers():
    places = marker_positions(marker_take())[:, [1] * 6] + 40 * (np.arange(240) >= 120)
    take = replace(marker_take(), curves=marker_curves("ABCDEF", places))
    result = do(take, "despike markers=A")
    assert result.take is take and "frame 120" in result.warnings[0]


def test_positions_are_edited_in_centimetres():
    take = replace(marker_take(), space=Space(cm_per_unit=0.1))
    edited = do(take, "offset amount=2 channels=LASI.px,JawOpen.value").take
    assert [edited.curves[c][0] - take.curves[c][0] for c in (X, JAW)] == pytest.approx([20, 2])


def test_bridge_fills_a_whole_gap_in_all_three_curves():
    take = marker_take()
    truth = marker_positions(take)[:, 1]
    places = marker_positions(take)
    places[:, 1, 150:156] = np.nan
    result = do(with_places(take, places), "bridge channels=Actor:RTOE.px start=148 end=157")
    filled = marker_positions(result.take)[:, 1]
    assert np.abs(filled - truth).max() < 0.2 and not result.warnings
    assert np.array_equal(filled[1:, 148:150], truth[1:, 148:150])


@pytest.mark.parametrize("span", ["start=75 end=90", "start=85 end=90", "start=90 end=104", "start=80 end=90"])
def test_bridge_leaves_a_gap_that_the_range_holds_part_of(span):
    result = do(marker_take(), f"bridge markers=LASI {span}")
    assert np.flatnonzero(np.isnan(result.take.curves[X])).tolist() == list(range(80, 100))
    assert "A gap stays in LASI" in result.warnings[0]


def test_bridge_makes_a_rigid_body_seen():
    take = rigid_take(marker_positions(marker_take()))
    assert not joint_seen(take, "Bat")[GAP].any()
    assert joint_seen(do(take, "bridge start=80 end=99").take, "Bat").all()


def test_paste_fills_a_gap_only_with_whole_positions():
    take = marker_take()
    one = do(take, "paste curves=LASI.px values=1,2,3 at=78").take.curves[X]
    assert one[78:80].tolist() == [1, 2] and np.isnan(one[80])
    three = do(take, "paste curves=LASI.px,LASI.py,LASI.pz values=0,1,0,2,0,3 unseen=0,2,4 at=79").take
    assert marker_positions(three)[:, 0, 80].tolist() == [1, 2, 3] and three.curves[X][79] == take.curves[X][79]


def test_what_cannot_be_done_is_explained():
    with pytest.raises(MocapError, match="works on joints, and sway has none"):
        do(marker_take(), "euler-repair")
    with pytest.raises(MocapError, match="works on joints, and none is selected"):
        do(with_recordings(swaying_take()), "reduce joints=LASI")
    with pytest.raises(MocapError, match="Analog channels"):
        do(marker_take(), "smooth joints=Fz")
