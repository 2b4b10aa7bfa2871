import numpy as np
import pytest

from mocap_studio.errors import MocapError
from mocap_studio.model.selection import Selection
from mocap_studio.project import document as document_module
from mocap_studio.project.document import Document
from mocap_studio.project.entry import Entry
from tests.builders import assert_same_motion, do, swaying_take

STEPS = [
    "transform y=3 start=2 end=9",
    "reverse",
    "trim start=1",
    "hold at=3 frames=4",
    "rotation-order order=YXZ joints=Joint2",
    "name-range start=1 end=5",
    "transform scale=1.5",
    "set-rate fps=50",
]


def two_takes(frames=240):
    document = Document()
    document.add([Entry.holding(swaying_take(frames, seed=seed)) for seed in (0, 1)])
    return document, *document.entries


def edit(document, entry, step):
    document.commit(entry, do(entry.take, step))


@pytest.mark.parametrize("seed", range(4))
def test_any_walk_through_edits_undo_and_redo_meets_the_same_takes_again(seed):
    random = np.random.default_rng(seed)
    document, entry, _ = two_takes()
    states = [entry.take]
    for choice in random.random(60):
        if choice < 0.5:
            depth = len(entry.undo.done)
            edit(document, entry, str(random.choice(STEPS)))
            if len(entry.undo.done) > depth:
                states[depth + 1 :] = [entry.take]
        elif choice < 0.8 and entry.undo.done:
            document.undo(entry)
        elif entry.undo.undone:
            document.redo(entry)
        assert_same_motion(entry.take, states[len(entry.undo.done)])
        assert entry.edited == bool(entry.undo.done) == document.modified


def test_a_step_stores_only_the_frames_that_it_changed():
    document, entry, other = two_takes(frames=20_000)
    edit(document, entry, "transform y=3 start=100 end=119")
    assert entry.undo.size == 20 * 8 and not other.undo.done


def test_the_oldest_steps_go_when_history_outgrows_its_cap(monkeypatch):
    monkeypatch.setattr(document_module, "UNDO_BYTES", 3 * 240 * 8)
    document, entry, _ = two_takes()
    for _ in range(5):
        edit(document, entry, "transform y=1")
    assert len(entry.undo.done) == 3 and len(entry.take.history) == 5


def test_changes_to_the_list_undo_and_a_removed_take_returns_with_its_history():
    document, first, second = two_takes()
    edit(document, first, "reverse")
    document.duplicate([first])
    document.rename(second, "other")
    document.remove([first])
    assert [entry.name for entry in document.entries] == ["sway copy", "other"]
    while document.list_is_next_to_undo():
        document.undo_list()
    assert [(entry.name, entry.take.name) for entry in document.entries] == [("sway", "sway"), ("sway 2", "sway 2")]
    assert document.undo(first).label == "Reverse" and not first.edited
    with pytest.raises(MocapError, match="already named"):
        document.rename(second, "sway")


def test_a_trim_keeps_the_playhead_on_its_pose_and_clears_the_range():
    document, entry, _ = two_takes()
    entry.playhead = 70
    document.select(Selection(("Joint1",), start=50, end=99))
    edit(document, entry, "trim start=50 end=99")
    assert (entry.playhead, document.selection) == (20, Selection(("Joint1",)))
