"""To Blender and back. MOCAP_STUDIO_BPY names a Python that has bpy; without one, only the stand-in runs."""

import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mocap_studio as ms
from mocap_studio.cli import main
from mocap_studio.errors import MocapError
from mocap_studio.model.media import Media
from mocap_studio.model.pose import world_pose
from mocap_studio.model.skeleton import Channel
from mocap_studio.pipeline.links import blender
from mocap_studio.pipeline.links.scripts import blender_folder
from tests.blender_stand_in import return_sent_take
from tests.builders import do, marker_take, oracle_points
from tests.characters import dressed_gltf
from tests.pipeline.test_sidecar import GAME, PLAIN

pytestmark = pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")
BPY = os.environ.get("MOCAP_STUDIO_BPY")
LOOP = do(do(GAME, "cycle closing-frame=yes").take, "clip name=Walk bones=LeftArm").take


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def received():
    (ticket,) = blender.waiting(blender_folder())
    return blender.receive(ticket)


def kicked(take):
    leg = Channel("LeftUpLeg", "rx")
    return take.with_curves({leg: take.curves[leg] + np.linspace(0, 40, take.frames)})


def test_an_untouched_take_comes_back_as_it_went():
    blender.send(LOOP, blender_folder())
    return_sent_take()
    take, warnings = received()
    assert (take.skeleton, take.events, take.loop, take.game) == (LOOP.skeleton, LOOP.events, "closed", LOOP.game)
    assert all(np.array_equal(take.curves[channel], samples) for channel, samples in LOOP.curves.items())
    assert take.id != LOOP.id and not warnings


def test_an_edit_is_fitted_onto_the_skeleton_that_was_sent():
    sent = do(LOOP, "convert-space up=z units=in").take
    blender.send(sent, blender_folder())
    edited = return_sent_take(kicked)
    take, warnings = received()
    assert (take.skeleton, take.space) == (sent.skeleton, sent.space)
    np.testing.assert_allclose(oracle_points(take), oracle_points(edited), atol=0.005)
    assert {c.target for c in take.curves if not np.array_equal(take.curves[c], sent.curves[c])} == {"LeftUpLeg"}
    assert "opens the loop" in warnings[0]


def test_another_frame_range_carries_the_events_along():
    blender.send(GAME, blender_folder())
    return_sent_take(first_frame=10, frames=slice(10, 50))
    take, warnings = received()
    assert [event.frame for event in take.events] == [e.frame - 10 for e in GAME.events if 10 <= e.frame < 50]
    np.testing.assert_allclose(oracle_points(take), oracle_points(GAME)[10:50], atol=0.005)
    assert not take.loop and "no longer a loop" in warnings[0]


def test_the_commands(capsys):
    ms.save(PLAIN, "walk.bvh")
    assert main(["blender", "receive", "-o", "back.bvh"]) == 2
    assert main(["blender", "send", "walk.bvh"]) == 0
    edited = return_sent_take(kicked)
    assert main(["blender", "receive", "-o", "missing/back.bvh"]) == 2
    assert main(["blender", "receive", "-o", "{take}.bvh"]) == 0
    np.testing.assert_allclose(oracle_points(ms.load("walk_blender.bvh")), oracle_points(edited), atol=0.01)
    assert not list((blender_folder() / "back").iterdir())


@pytest.mark.parametrize("suffix", [".json", ".npy"])
def test_a_damaged_result_is_reported_once(suffix, capsys):
    blender.send(PLAIN, blender_folder())
    return_sent_take()
    file = blender.waiting(blender_folder())[0].with_suffix(suffix)
    file.write_bytes(file.read_bytes()[:200])
    assert main(["blender", "receive", "-o", "back.bvh"]) == 1
    assert "is damaged" in capsys.readouterr().err and not blender.waiting(blender_folder())


def test_markers_alone_are_refused_and_a_lost_character_is_left_behind():
    with pytest.raises(MocapError, match="no skeleton"):
        blender.send(marker_take(), blender_folder())
    sent = blender.send(replace(PLAIN, media=Media(character="gone.fbx")), blender_folder())
    assert "without its character" in sent.warnings[0]


@pytest.mark.skipif(not BPY, reason="needs MOCAP_STUDIO_BPY")
@pytest.mark.parametrize(("dressed", "edited"), [(False, ()), (True, ("LeftUpLeg", "Hips"))])
def test_blender_itself(dressed, edited, tmp_path):
    sent = do(do(GAME, "resample fps=29.97").take, "convert-space up=z").take
    if dressed:
        dressed_gltf(tmp_path / "hero.glb", PLAIN)
        sent = replace(ms.load("hero.glb"), media=Media(character=str(tmp_path / "hero.glb")))
    assert main(["scripts", "blender"]) == 0
    blender.send(sent, blender_folder())
    script, addon = Path(__file__).with_name("in_blender.py"), tmp_path / "mocap_studio_blender.py"
    own = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "blender")}
    subprocess.run([BPY, script, addon, "shown.json", *edited], env=own, check=True, timeout=300)
    (take, warnings), shown = received(), json.loads(Path("shown.json").read_text())
    x, y, z = take.space.to_stage(world_pose(take).positions) / 100
    np.testing.assert_allclose(
        np.stack([x, -z, y], axis=-1), [shown["places"][name] for name in take.skeleton.names], atol=5e-5
    )
    moved = np.abs(oracle_points(take) - oracle_points(sent)).max() * sent.space.cm_per_unit
    assert (moved > 5 if edited else moved < 0.005) and not warnings
    assert (bool(shown["meshes"]), shown["markers"]) == (dressed, len(sent.events))
