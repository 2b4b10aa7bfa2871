import numpy as np

import mocap_studio
from mocap_studio.model.markers import marker_positions, with_markers
from mocap_studio.project.entry import Entry
from tests.builders import marker_take


def test_a_take_opens_where_the_performer_has_entered(user, tmp_path):
    take = marker_take()
    positions = marker_positions(take)
    positions[:, :, :50] = np.nan
    mocap_studio.save(with_markers(take, take.markers, positions), tmp_path / "late.c3d")
    user.window.files.open_paths([tmp_path / "late.c3d"])
    user.settle()
    assert user.session.playhead == 50
    user.session.document.add([Entry.holding(take)])
    assert user.session.playhead == 0
