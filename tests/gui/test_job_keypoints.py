import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

import mocap_studio
from mocap_studio.demo.walk import clean_walk
from mocap_studio.project.entry import Entry
from tests.builders import do
from tests.gui.test_viewport import place_of
from tests.keypoints import as_from_video, table_of
from tests.performers import centre_errors

pytestmark = pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")


def test_a_trackers_table_is_cleaned_solved_and_delivered_on_a_character(user, tmp_path, monkeypatch):
    truth, hero = clean_walk(seconds=4, fps=30), tmp_path / "hero.fbx"
    rig = do(do(truth, "rename-joints find=* to=Hero_*").take, "convert-space units=m up=z").take
    mocap_studio.save(do(rig, "trim end=0").take, hero)
    tracked = as_from_video(truth, "mediapipe_33")
    table = table_of(tracked, tmp_path / "video.csv", scores=np.full((33, truth.frames), 0.9))
    user.window.files.open_paths([table])
    user.settle()
    assert {"gap", "swap", "residual"} <= {finding.kind for finding in user.session.marks}

    user.press("Shift+A")
    user.press("Return")
    assert not {"gap", "swap"} & {finding.kind for finding in user.session.marks}
    user.command("Solve skeleton")
    user.press("Return")
    user.press("Shift+A")
    user.press("Return")
    user.command("Retarget")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(hero), ""))
    user.click(user.window.operation.form.fields["onto"].open_button)
    user.press("Return")
    assert [step.operation for step in user.take.history] == ["auto-clean", "solve", "auto-clean", "retarget"]

    user.export_to(tmp_path, lambda form: QTest.keyClicks(form.format, "fbx"))
    delivered = mocap_studio.load(tmp_path / "video.fbx")
    assert delivered.frames == truth.frames
    assert centre_errors(delivered, truth, prefix="Hero_").mean() < 3


def test_a_body_that_the_solve_lifts_is_in_view(user):
    sunk = do(as_from_video(clean_walk(seconds=2, fps=30), "mediapipe_33"), "transform y=-150").take
    user.session.document.add([entry := Entry.holding(sunk)])
    user.session.go_to_take(entry)
    user.settle()
    user.command("Solve skeleton")
    user.press("Return")
    view = user.window.viewport.view
    view.grab()
    assert all(view.rect().contains(place_of(view, name)) for name in ("Head", "LeftFoot"))
