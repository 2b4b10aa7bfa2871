"""Any history, worked out again from its original, gives the take; and those of the released format can be edited."""

import random
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mocap_studio
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.model.layer_evaluation import flatten
from mocap_studio.operations.core.registry import operations
from mocap_studio.operations.core.running import run
from mocap_studio.operations.history.replay import plan_of
from mocap_studio.project.file.archive import ProjectFile
from tests.builders import do, oracle_points, with_recordings
from tests.random_steps import random_step

WALK, OTHER = with_recordings(clean_walk(2, 30)), replace(clean_walk(3, 30), name="other")
NAMES = sorted(name for name, kind in operations().items() if not (kind.revises or kind.makes_takes or "clip" in name))


def assert_alike(a, b):
    assert (a.frames, a.notes, a.ranges, a.contacts, a.markers) == (b.frames, b.notes, b.ranges, b.contacts, b.markers)
    assert not len(a.skeleton) or np.allclose(oracle_points(flatten(a)), oracle_points(flatten(b)), atol=1e-6)


@pytest.mark.filterwarnings("ignore::mocap_studio.MocapWarning")
@pytest.mark.parametrize("seed", range(8))
def test_a_reopened_history_of_random_steps_replays_to_the_same_take(seed, tmp_path):
    dice, take = random.Random(seed), do(do(WALK, "add-note text=first").take, "name-range name=all").take
    while len(take.history) < 7:
        with suppress(MocapError):
            operation, selection = random_step(dice, dice.choice(NAMES), take, [OTHER])
            edited = run(operation, take, selection).take
            take = edited if edited.sequence is None and edited.frames < 600 else take
    mocap_studio.save([take, OTHER], tmp_path / "p.mocap")
    reopened = mocap_studio.load(tmp_path / "p.mocap", take=take.name)
    replayed = do(reopened, "edit-step step=1 position=2").take
    assert not [step.problem for step in replayed.history if step.problem]
    assert_alike(replayed, take)
    for number in range(3, 8):
        off = do(reopened, f"edit-step step={number} on=false").take
        assert len(off.history) == 7 and not off.history[number - 1].on


def test_the_released_projects_have_an_editable_history():
    edited = 0
    for path in Path(__file__).parents[1].glob("samples/format1/*.mocap"):
        for entry in (document := ProjectFile(path).open()).entries:
            if entry.edited and plan_of(take := entry.load()):
                assert len(do(take, "remove-step").take.history) == len(take.history) - 1
                edited += 1
        assert document.entries
    assert edited
