from dataclasses import replace
from fractions import Fraction

import numpy as np

from mocap_studio.formats import registry
from mocap_studio.gui.export.export_dialog import ExportDialog
from mocap_studio.model.markers import marker_positions
from mocap_studio.model.timebase import Timebase
from mocap_studio.project.entry import Entry
from tests.builders import do
from tests.marked_walk import marked_walk

AT_24 = Timebase(Fraction(120), 0, 37_230 + Fraction(1, 2), own_timecode_rate=Fraction(24))


def test_timecode_is_shown_and_typed_at_its_own_rate(user):
    user.session.document.add([Entry.holding(replace(marked_walk(), timebase=AT_24))])
    user.settle()
    user.session.set_time_style("timecode")
    field = user.window.transport.time
    assert field.text() == "10:20:30:12.0"
    user.fill(field, "10:20:31:00")
    user.press("Return")
    assert user.session.playhead == 60


def test_the_export_dialog_turns_a_body_to_face_x_for_opensim(user, tmp_path):
    user.session.document.add([Entry.holding(do(marked_walk(), "transform turn=-90").take)])
    user.settle()
    dialog = ExportDialog(user.window, user.session, {"folder": str(tmp_path)})
    dialog.form.preset.setCurrentIndex(dialog.form.preset.findData("OpenSim"))
    settings = dialog.form.settings()
    dialog.reject()
    take = settings.conversion.applied(user.take, format=settings.format)
    assert settings.format == registry.format_named("trc")
    assert np.nanmean(np.diff(marker_positions(take)[0])) > 5
