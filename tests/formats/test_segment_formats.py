"""BVA, AOA and mocap XML; and what must hold for them, HTR and LightWave alike."""

import re
from dataclasses import replace
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest

from mocap_studio.errors import FileError
from mocap_studio.formats import registry
from mocap_studio.formats.base import ReadOptions
from mocap_studio.maths import quaternions
from mocap_studio.model.markers import joint_seen, marker_positions, points_for_export
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.space import Space
from tests.builders import assert_same_motion, marker_take, oracle_points, swaying_take
from tests.formats.segment_files import AOA, BVA, DUMP, HTR, HTR2, LWMO1, LWMO3, XML, read_text

SAMPLES = {
    "a.htr": HTR,
    "b.htr": HTR2,
    "a.bva": BVA,
    "a.aoa": AOA,
    "a.xml": XML,
    "a.mot": DUMP,
    "b.mot": LWMO1,
    "c.mot": LWMO3,
}


@pytest.mark.parametrize(("text", "joint", "place"), [(BVA, 1, [9, 30, 2]), (XML, 0, [1.5, 40, 7])])
def test_segments_are_in_world_space_and_turn_about_z_x_y(tmp_path, text, joint, place):
    take, warnings = read_text(tmp_path, text)
    pose = world_pose(take)
    assert np.allclose(pose.points[:, joint, 0], place)
    turned = quaternions.rotate(pose.rotations[:, joint, 0], np.array([0, 10.0, 0]))
    assert np.allclose(turned, [-4.698, 8.138, 3.420], atol=1e-3)
    assert (set(take.skeleton.parents), take.space, warnings) == ({-1}, Space("y", 2.54), "")


@pytest.mark.parametrize("suffix", [".bva", ".xml"])
def test_names_angles_and_scales_come_back_as_they_were(tmp_path, suffix):
    take, _ = read_text(tmp_path, BVA.replace("Chest", 'Zoé <&"> #1'))
    assert take.curves[Channel("Left Hand", "rz")].tolist() == [30, 400]
    assert take.curves[Channel("Left Hand", "sy")].tolist() == [4, 4]
    assert not registry.write(take, tmp_path / f"out{suffix}")
    assert_same_motion(registry.read(tmp_path / f"out{suffix}").takes[0], take)


@pytest.mark.parametrize(
    ("plain", "text"),
    [
        (BVA, BVA.replace("Frame Time", "Frames Time").replace("XTRAN Y", "XTRANY").replace("INCHES INCHES\n", "\n")),
        (BVA, "Shoot day 2\n" + BVA.replace("\n", "\r\n\r\n").replace(".", ",")),
        (XML, XML.replace('NodeName name="Prop"', "Prop").replace("/NodeName", "/Prop")),
        (XML, XML.replace("40 41", "40</YTrans><YTrans>41").replace("7 8", "7,8").replace("1.5 2.5", "1,5 2,5")),
        (XML, XML.replace(">25<", ">0.04<").encode("utf-16")),
        (AOA, re.sub(r"\n(?=[-\d])", "\n7 ", AOA).removeprefix("a wand\n")),
    ],
)
def test_dialects_read_alike(tmp_path, plain, text):
    assert_same_motion(read_text(tmp_path, text)[0], read_text(tmp_path, plain)[0])


def test_bva_trusts_its_rows_and_says_so(tmp_path):
    take, warnings = read_text(tmp_path, BVA.replace("Frames:\t2", "Frames:\t2000000000")[:-20])
    assert joint_seen(take, "Left Hand").tolist() == [True, False]
    assert all(words in warnings for words in ("2000000000 frames, but 2", "line 14", "missing from Left Hand"))
    with pytest.raises(FileError, match=r"line 14.*'oh'"):
        read_text(tmp_path, BVA.replace("31.0", "oh"))


def test_z_up_is_kept_in_bva_and_stood_up_in_xml(tmp_path):
    take = replace(swaying_take(5), space=Space("z", 5.0))
    truth = oracle_points(take)[:, :7].T * 5
    assert "--in-up z" in registry.write(take, tmp_path / "out.bva")[-1]
    assert np.allclose(world_pose(registry.read(tmp_path / "out.bva").takes[0]).points, truth, atol=1e-5)
    registry.write(take, tmp_path / "out.xml")
    root = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert root.get("unit") == "cm"
    assert np.allclose([np.array(node.text.split(), float) for node in root.iter("YTrans")], truth[2], atol=1e-5)


def test_xml_gaps_stay_gaps(tmp_path):
    registry.write(read_text(tmp_path, XML.replace("40 41", "40 NaN"))[0], tmp_path / "out.xml")
    assert "<XRot>20 NaN</XRot>" in (tmp_path / "out.xml").read_text()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "doctype", ['[<!ENTITY a "1 1"><!ENTITY b "&a;&a;">]', '[<!ENTITY b SYSTEM "other.txt">]', 'SYSTEM "other.dtd"']
)
def test_xml_refuses_a_dtd(tmp_path, doctype, encoding):
    text = XML.replace("<Mocap>", f"<!DOCTYPE Mocap {doctype}><Mocap>").replace("7 8", "&b;")
    with pytest.raises(FileError, match="line 2: has a DTD"):
        read_text(tmp_path, text.encode(encoding), ".xml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<svg/>", "not mocap XML"),
        (XML.replace("7 8", "&b;"), "line 8.*undefined entity"),
        (XML.replace("7 8", "7 oh"), "ZTrans of Prop.*'oh'"),
        (XML.replace("<Mocap>", '<Mocap unit="cubit">'), "--in-units"),
        (XML.replace('"1.0"', '"1.0" encoding="nonsense"'), "encoding"),
    ],
)
def test_xml_errors(tmp_path, text, message):
    with pytest.raises(FileError, match=message):
        read_text(tmp_path, text, ".xml")


def test_aoa_lists_markers_frame_by_frame(tmp_path):
    take, warnings = read_text(tmp_path, AOA)
    assert marker_positions(take)[1].tolist() == [[90, 92], [91, 93]]
    assert (take.markers, take.fps) == (("Marker1", "Marker2"), 60)
    assert "--in-units and --in-up" in warnings
    take, warnings = read_text(tmp_path, AOA, cm_per_unit=2.54, up="z")
    assert (take.space, warnings) == (Space("z", 2.54), "")


def test_aoa_bridges_gaps_and_notes_its_space(tmp_path):
    take = replace(marker_take(), space=Space("z", 0.1))
    assert "bridged" in " ".join(registry.write(take, tmp_path / "out.aoa"))
    back = registry.read(tmp_path / "out.aoa").takes[0]
    before, after = marker_positions(take), marker_positions(back)
    assert back.space == take.space
    assert np.isfinite(after).all()
    assert np.nanmax(np.abs(after - before)) < 1e-6


@pytest.mark.parametrize("suffix", [".htr", ".bva", ".xml", ".aoa", ".mot", ".lwm", ".lwdump"])
@pytest.mark.parametrize("fps", [Fraction(30000, 1001), 30, 120])
def test_the_frame_count_and_the_last_pose_survive(tmp_path, suffix, fps):
    for frames in (1, 2, 3, 59, 101, 200):
        take, path = swaying_take(frames, fps, joints=2), tmp_path / f"out{suffix}"
        registry.write(take, path)
        is_rateless = suffix in (".lwm", ".lwdump") or (suffix, frames) == (".mot", 1)
        back = registry.read(path, ReadOptions(fps=float(fps) if is_rateless else None)).takes[0]
        assert (back.frames, back.timebase.rate) == (frames, fps)
        last = back.space.to_stage(points_for_export(back)[1][..., -1]).T
        assert np.allclose(last, oracle_points(take)[-1, : len(last)], atol=1e-4)


@pytest.mark.parametrize("suffix", [".htr", ".bva", ".xml"])
def test_a_long_scaled_take_keeps_its_places(tmp_path, suffix):
    take = swaying_take(4000, joints=3)
    take = take.with_curves({Channel("Joint0", "sy"): np.linspace(1, 2, take.frames)})
    registry.write(take, tmp_path / f"out{suffix}")
    back = registry.read(tmp_path / f"out{suffix}").takes[0]
    assert np.allclose(world_pose(back).positions, world_pose(take).positions, atol=1e-4)


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_gives_a_take_or_a_clear_error(tmp_path, name):
    text, random = SAMPLES[name], np.random.default_rng(5)
    words = re.split(r"([\s<>]+)", text)
    odd = ["", "0", "-1", "1e999", "1e-300", "nan", "2000000000", "x", "\n", "[", "{", "}", "\0", "²", "0.5", ","]
    damaged = [text[:end] for end in random.integers(1, len(text), 60)]
    for place in random.integers(len(words), size=150):
        damaged.append("".join([*words[:place], odd[random.integers(len(odd))], *words[place + 1 :]]))
    outcomes = set()
    for content in damaged:
        try:
            outcomes.add(0 < read_text(tmp_path, content, name[1:])[0].frames < 300_000)
        except FileError as error:
            outcomes.add(error.path.stem)
    assert outcomes == {True, "item"}
