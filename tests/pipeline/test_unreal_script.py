"""Our script for Unreal, against a stand-in for the `unreal` module with the signatures of Epic's reference."""

import runpy
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

import mocap_studio as ms
from mocap_studio.cli import main
from tests.builders import do
from tests.pipeline.test_sidecar import GAME, PLAIN

pytestmark = pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")


class Asset:
    def get_editor_property(self, name):
        return getattr(self, name)

    def set_editor_property(self, name, value):
        getattr(self, name)  # Unreal refuses a property that is not there
        setattr(self, name, value)


class Notify(Asset):
    notify_name = ""


class Sequence(Asset):
    loop = ref_pose_seq = ref_frame_index = root_motion = additive = base_pose = saved = None

    def __init__(self, name, file):
        self.get_name, self.asset_import_data = lambda: name, SimpleNamespace(get_first_filename=lambda: str(file))
        self.notifies, self.markers, self.curves = {}, {}, {"Speed": ["as imported"]}


def add_track(sequence, track):
    sequence.notifies[track], sequence.markers[track] = [], []


def add_notify(sequence, track, time, kind):
    sequence.notifies[track].append((time, notify := kind()))
    return notify


LIBRARY = SimpleNamespace(
    get_sequence_length=lambda sequence: GAME.duration,
    is_valid_anim_notify_track_name=lambda sequence, track: track in sequence.notifies,
    add_animation_notify_track=add_track,
    add_animation_notify_event=add_notify,
    add_animation_sync_marker=lambda sequence, name, time, track: sequence.markers[track].append((time, name)),
    remove_animation_notify_events_by_track=lambda sequence, track: sequence.notifies[track].clear(),
    remove_animation_sync_markers_by_track=lambda sequence, track: sequence.markers[track].clear(),
    does_curve_exist=lambda sequence, name, kind: name in sequence.curves,
    remove_curve=lambda sequence, name: sequence.curves.pop(name),
    add_curve=lambda sequence, name: sequence.curves.setdefault(name, []),
    add_float_curve_keys=lambda sequence, name, times, values: sequence.curves[name].extend(zip(times, values)),
    set_root_motion_enabled=lambda sequence, on: setattr(sequence, "root_motion", on),
    set_additive_animation_type=lambda sequence, kind: setattr(sequence, "additive", kind),
    set_additive_base_pose_type=lambda sequence, kind: setattr(sequence, "base_pose", kind),
)


@pytest.fixture
def execute(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["scripts", "unreal"]) == 0

    def run(*selected):
        """Returns the warnings."""
        unreal = SimpleNamespace(
            AnimationLibrary=LIBRARY,
            AnimSequence=Sequence,
            AnimNotify_PlayMontageNotify=Notify,
            RawCurveTrackTypes=SimpleNamespace(RCT_FLOAT="float"),
            AdditiveAnimationType=SimpleNamespace(AAT_LOCAL_SPACE_BASE="local"),
            AdditiveBasePoseType=SimpleNamespace(ABPT_ANIM_FRAME="frame"),
            EditorUtilityLibrary=SimpleNamespace(get_selected_assets=lambda: [*selected, Asset()]),
            EditorAssetLibrary=SimpleNamespace(save_loaded_asset=lambda asset, dirty: setattr(asset, "saved", True)),
            log=print,
            log_warning=(warnings := []).append,
        )
        monkeypatch.setitem(sys.modules, "unreal", unreal)
        runpy.run_path("mocap_studio_unreal.py", run_name="__main__")
        return warnings

    return run


def test_a_sequence_gets_all_that_its_sidecar_says_once(execute):
    ms.save(GAME, "A_walk_01.fbx")
    walk = Sequence("A_walk_01", "A_walk_01.fbx")
    assert execute(walk) == execute(walk) == []
    steps = [(pytest.approx(event.frame / 30, abs=1e-5), f"Footstep_{event.context}") for event in GAME.events]
    assert [(time, notify.notify_name) for time, notify in walk.notifies["Mocap Studio"]] == steps
    assert walk.markers["Mocap Studio"] == steps
    assert {name: len(keys) for name, keys in walk.curves.items()} == dict.fromkeys(GAME.game.curves, GAME.frames)
    assert walk.loop and walk.root_motion and walk.saved
    assert (walk.additive, walk.base_pose, walk.ref_pose_seq, walk.ref_frame_index) == ("local", "frame", walk, 3)


def test_clips_are_told_apart_by_name_and_a_reference_is_found_in_another_file(execute):
    ms.save([GAME, replace(do(GAME, "clip 'name=Slow Walk' additive=yes reference=Idle").take, loop="")], "set.fbx")
    ms.save(PLAIN, "Idle.fbx")
    walk, slow, idle = (
        Sequence("set_Walk", "set.fbx"),
        Sequence("set_Slow_Walk", "set.fbx"),
        Sequence("Idle", "Idle.fbx"),
    )
    assert "Select that too" in execute(slow)[0] and not slow.additive
    assert len(execute(walk, slow, idle)) == 1 and not idle.saved
    assert (walk.loop, slow.loop, slow.ref_pose_seq) == (True, False, idle)


def test_a_stale_sidecar_changes_nothing(execute):
    ms.save(GAME, "walk.fbx")
    Path("walk.fbx").write_bytes(b"exported again by another program")
    walk = Sequence("walk", "walk.fbx")
    assert "another version" in execute(walk)[0] and not walk.saved


def test_an_edited_script_is_not_replaced_unasked(execute):
    assert main(["scripts", "unreal"]) == 0
    Path("mocap_studio_unreal.py").write_text("NOTIFY_CLASSES = {'Hit': '/Game/Hit'}")
    assert main(["scripts", "unreal"]) == 2
    assert main(["scripts", "unreal", "--overwrite"]) == 0
