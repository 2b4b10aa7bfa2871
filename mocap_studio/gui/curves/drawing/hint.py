"""What the corner of the plot says about the curves that it shows."""

from __future__ import annotations

from mocap_studio.gui.core.key_hints import key
from mocap_studio.gui.curves.traces.recorded_traces import MOST_SHOWN
from mocap_studio.gui.curves.view import View
from mocap_studio.wording import listed


def hint(view: View) -> str:
    content, session = view.content, view.session
    if layer := session.layer:
        if len(content.traces) > 1:
            return f"{layer.name}: {layer.mode} layer"
        lack = "has no keys on the selected joints" if layer.curves else "is empty"
        return f"{layer.name} {lack}. Pose a joint in the viewport, or select one and press {key('K')}."
    if not content.traces:
        return "The selected joints have no curves."
    if not content.visible:
        return "Every curve is hidden. Click one in the list."
    if view.focus and view.layout == "overlaid" and len(view.focus) < len(content.visible):
        return f"Scaled to {listed([trace.label for trace in view.focus])}. {key('F')} here fits all curves."
    take = session.shown
    if content.stand_in and take and not len(take.skeleton):
        return f"Showing {content.traces[0].group}. Select others to see their curves."
    if take and len(take.non_joint_names.intersection(session.selection.joints)) > MOST_SHOWN:
        return f"Showing the last {MOST_SHOWN} of the selected markers and channels."
    return "Showing the root. Select a joint to see its curves." if content.stand_in else ""
