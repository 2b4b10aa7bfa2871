import pytest

from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.operations.core.steps import parse
from mocap_studio.project.entry import Entry


@pytest.fixture
def panel(user):
    user.window.open_demo()
    user.settle()
    return user.window.operation


def test_one_key_commands_work_after_typing_a_number(user, panel):
    user.press("S")
    user.fill(panel.form.fields["cutoff"].spin, "6")
    user.press("Right", "I")
    user.session.set_playhead(30)
    user.press("O")
    assert user.session.span == (0, 30)
    user.press("Space")
    user.qtbot.waitUntil(lambda: user.session.playhead != 30)
    user.press("Space")
    assert panel.form.operation().cutoff == 6


@pytest.mark.parametrize(("order", "span"), [(("start", "end"), (470, 590)), (("end", "start"), (5, 20))])
def test_a_typed_range_may_lie_beyond_the_old_one(user, panel, order, span):
    user.session.select_range((47, 61))
    user.press("S")
    for name in order:
        user.fill(getattr(panel.scope, name), str(span[name == "end"]))
        user.press("Tab")
    assert user.session.span == span


@pytest.mark.parametrize(("rate", "frame"), [(30, 50), (480, 800)])
def test_a_resampled_preview_shows_the_same_moment(user, panel, rate, frame):
    user.go_to(200)
    user.command("resample")
    user.fill(next(iter(panel.form.fields.values())).spin, str(rate))
    assert user.session.playhead == frame and user.window.transport.time.text() == str(frame)
    user.session.set_playhead(frame + 1)
    assert user.session.playhead == frame + 1
    user.session.set_playhead(frame * 2)
    user.press("Return")
    assert (user.take.fps, user.session.playhead) == (rate, frame * 2)


def test_the_playhead_tag_is_whole_on_the_last_frame(user, panel):
    user.select_joint("LeftUpLeg")
    plot = user.panel("Curves").plot
    user.session.set_time_style("timecode")
    user.session.set_playhead(user.take.frames - 1)
    assert plot.width() - 80 < plot.playhead_place.center().x() < plot.playhead_place.right() <= plot.width() + 2


def test_an_operations_key_keeps_its_open_settings(user, panel):
    user.press("S")
    user.fill(panel.form.fields["cutoff"].spin, "6")
    user.press("S")
    assert panel.form.operation().cutoff == 6


def test_typing_a_unit_runs_no_command(user, panel):
    user.press("G")
    form = panel.form
    field = next(iter(form.fields.values()))
    user.fill(field.spin, "5cm")
    assert panel.form is form and field.value() == 5


def test_a_slider_that_keeps_moving_sees_the_preview_under_way_and_then_the_last(session, editor):
    session.document.add([Entry.holding(clean_walk(seconds=1))])
    shown = []
    editor.previewed.connect(lambda result: shown.append(result.take.history[-1].parameters["turn"]))
    editor.preview(*parse("transform turn=1"))
    session.queue.finish()
    for turn in (2, 3, 4):
        editor.preview(*parse(f"transform turn={turn}"))
    session.queue.finish()
    assert shown == [1, 2, 4]
