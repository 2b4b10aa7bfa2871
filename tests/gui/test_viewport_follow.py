from mocap_studio.demo.faulty_walk import clean_walk
from mocap_studio.project.entry import Entry
from tests.builders import do


def test_a_take_that_opens_on_a_root_pop_is_still_followed(user):
    popped = do(clean_walk(seconds=3), "transform x=600 start=150 end=150 feather=0").take
    entry = Entry.holding(popped)
    entry.playhead = 150
    user.session.document.add([entry])
    user.settle()
    user.go_to(300)
    view = user.window.viewport.view
    assert view.camera.sees(view.scene.figure.joints)
