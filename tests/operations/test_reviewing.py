import pytest

from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.errors import MocapError
from mocap_studio.model.annotations import AcceptedFinding, Note
from mocap_studio.model.take import is_accepted
from tests.builders import do


def after(*steps):
    take = clean_walk(seconds=1)
    for step in steps:
        take = do(take, step).take
    return take


def test_an_acceptance_goes_by_kind_target_and_overlap_and_follows_time_and_names():
    take = after("accept kind=pop target=Head start=50 end=52", "trim start=40", "rename-joints joints=Head to=Top")
    assert is_accepted(take, AcceptedFinding("pop", "Top", 12, 20))
    for other in (("pop", "Top", 13, 20), ("pop", "Top", 0, 9), ("flip", "Top", 10, 12), ("pop", "Head", 10, 12)):
        assert not is_accepted(take, AcceptedFinding(*other))
    assert not do(take, "unaccept kind=pop target=Top start=11 end=11").take.accepted


def test_a_note_replaces_one_on_the_same_frames_and_goes_with_its_frames():
    take = after("add-note text=a start=5 end=9", "add-note text=b start=5 end=9", "add-note text=c start=60 end=60")
    assert take.notes == (Note(5, 9, "b"), Note(60, 60, "c"))
    assert do(take, "trim start=20").take.notes == do(after("add-note text=c start=40 end=40"), "trim").take.notes
    assert do(take, "remove-note text=c").take.notes == (Note(5, 9, "b"),)


@pytest.mark.parametrize("step", ["add-note", "remove-note", "accept", "unaccept kind=pop", "set-status status=done"])
def test_a_verdict_on_nothing_is_refused(step):
    with pytest.raises(MocapError):
        after(step)


@pytest.mark.parametrize("before, now", [("raw", "in work"), ("approved", "in work"), ("needs retake", "needs retake")])
@pytest.mark.parametrize("edit", ["offset joints=Head amount=5", "trim start=5"])
def test_only_an_edit_of_the_motion_changes_the_status(before, now, edit):
    take = after(f"set-status status='{before}'", "add-note text=a", "name-range start=1 end=9", "accept kind=pop")
    result = do(take, edit)
    assert (take.status, result.take.status) == (before, now)
    assert any("was approved" in warning for warning in result.warnings) == (before == "approved")
