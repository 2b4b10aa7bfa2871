"""From a face's markers to weights and joints, in the whole window."""

from mocap_studio.project.entry import Entry
from tests.faces import MARKERS, SHAPES, acting, example_take, face_take


def test_a_face_gets_weights_and_joints_and_stays_in_sight(user):
    line = Entry.holding(face_take(acting(2)))
    user.session.document.add([line, Entry.holding(example_take())])
    user.session.document.set_current(line)
    user.settle()
    for command in ("Solve blend shapes", "Stabilize face", "Drive face joints"):
        user.command(command)
        user.press("Return")
    assert user.take.scalars == tuple(SHAPES)
    assert user.take.skeleton.names == ("Head", *(f"{name}_joint" for name in MARKERS))
    view = user.window.viewport.view
    assert view.camera.sees(view.scene.figure.joints)
