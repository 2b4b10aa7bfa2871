import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mocap_studio.algorithms.contacts import Contact, contact_points, contacts_of, detect
from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.gui.core import contact_store
from mocap_studio.project.entry import Entry
from tests.gui.driver import LEFT, pixels
from tests.supported import lowered

WALK = clean_walk(seconds=3)
HEEL, HAND = Contact("LeftFoot", 100, 160, "heel"), Contact("RightHand", 20, 80)


def opened(user, take):
    user.session.document.add([Entry.holding(take)])
    user.settle()
    return user.window.transport.contacts


@pytest.fixture
def bars(user):
    return opened(user, replace(WALK, contacts=(HEEL, HAND)))


def on(bars, point, frame):
    strip = bars.strips[point]
    return QPoint(round(bars.x_of(frame)), int(strip.top + strip.height / 2))


def test_the_key_shows_detected_contacts_without_editing_or_waiting(user, monkeypatch):
    threads = []
    monkeypatch.setattr(
        contact_store, "all_contacts", lambda t: threads.append(threading.get_ident()) or contacts_of(t)
    )
    bars = opened(user, WALK)
    assert not bars.isVisible()
    user.press("Shift+C")
    assert bars.isVisible()
    assert bars.store.state.contacts == detect(WALK)
    assert user.take.contacts is None
    assert threading.get_ident() not in threads
    step = detect(WALK)[1]
    place = on(bars, step.point, (step.start + step.end) / 2)
    pale = pixels(bars)[place.y(), place.x()]
    user.command("Find contacts")
    user.press("Return")
    assert user.take.contacts == detect(WALK)
    assert pixels(bars)[place.y(), place.x()].sum() > pale.sum()


def test_stored_contacts_show_until_they_are_hidden(user, bars):
    assert bars.isVisible()
    assert len(bars.strips) == 5
    user.press("Shift+C", "Ctrl+D")
    assert not bars.isVisible()
    user.command("Remove contacts")
    assert bars.isVisible()


@pytest.mark.parametrize(
    ("grabbed", "dropped", "span"),
    [(130, 150, (120, 180)), (100, 70, (70, 160)), (160, 200, (100, 200)), (160, 20, (100, 100)), (130, -9, (0, 60))],
)
def test_dragging_a_bar_or_an_end_is_one_step(user, bars, grabbed, dropped, span):
    user.drag(bars, on(bars, HEEL.point, grabbed), on(bars, HEEL.point, dropped))
    moved, hand = user.take.contacts
    assert ((moved.start, moved.end), hand) == (pytest.approx(span, abs=1), HAND)
    user.press("Ctrl+Z")
    assert bars.store.state.contacts == (HEEL, HAND)


def test_drawing_and_deleting(user, bars):
    toe = ("RightFoot", "toe")
    user.click(bars, on(bars, toe, 250))
    assert not user.take.history
    user.drag(bars, on(bars, toe, 250), on(bars, toe, 200))
    drawn = next(contact for contact in user.take.contacts if contact.point == toe)
    assert (drawn.start, drawn.end) == pytest.approx((200, 250), abs=1)
    user.click(bars, on(bars, HEEL.point, 130))
    user.press("Del")
    place = on(bars, HAND.point, 50)
    QApplication.sendEvent(bars, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, bars.mapToGlobal(place)))
    menu = QApplication.activePopupWidget()
    user.click(menu, menu.actionGeometry(menu.actions()[0]).center())
    assert user.take.contacts == (drawn,)


def test_escape_drops_a_drag(user, bars):
    user.drag(bars, on(bars, HEEL.point, 130), on(bars, HEEL.point, 200), release=False)
    user.press("Esc")
    QTest.mouseRelease(bars, LEFT)
    user.settle()
    assert not user.take.history


def test_the_foot_lock_preview_shows_the_bars_and_follows_them(user):
    bars, step = opened(user, WALK), next(c for c in detect(WALK) if c.part == "toe" and c.start > 50)

    def slide_after_the_step():
        return np.ptp(contact_points(user.session.shown, step, slice(step.end, step.end + 7))[[0, 2]], axis=1).max()

    user.command("Lock feet")
    free = slide_after_the_step()
    user.drag(bars, on(bars, step.point, step.end), on(bars, step.point, step.end + 8))
    assert user.session.preview.caption == "Preview"
    assert [done.operation for done in user.take.history] == ["move-contact"]
    assert slide_after_the_step() < free / 100


def test_a_mark_lies_under_the_foot_and_is_brighter_while_in_force(user):
    opened(user, replace(WALK, contacts=(step := detect(WALK)[1],)))
    view, store = user.window.viewport.view, user.window.editor.contacts

    def strength(frame):
        user.go_to(frame)
        x, y, _ = view.camera.project(store.state.places[:, 0] * [1, 0, 1]).astype(int)
        state, marked = store.state, pixels(view)
        store.state = None
        change = abs(marked - pixels(view))
        store.state = state
        return change[y - 20 : y + 20, x - 20 : x + 20].sum()

    assert strength(step.end) > strength(step.end + 5) > 0


def test_a_seat_has_a_bar_that_is_dragged_like_a_foots(user):
    bars = opened(user, lowered(back=42))
    user.press("Shift+C")
    (seat,) = (contact for contact in bars.store.state.contacts if contact.joint == "Hips")
    user.drag(bars, on(bars, seat.point, 360), on(bars, seat.point, 400))
    (moved,) = (contact for contact in user.take.contacts if contact.joint == "Hips")
    assert moved.start - seat.start == pytest.approx(40, abs=2)
