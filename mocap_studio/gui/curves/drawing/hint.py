"""What the corner of the plot says about the curves that it shows."""

from __future__ import annotations

from mocap_studio.gui.core.key_hints import key
from mocap_studio.gui.curves.traces.recorded_traces import MOST_SHOWN
from mocap_studio.gui.curves.view import View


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
    lanes = view.lanes() if view.focus else {}
    limits = ((lane, content.series[trace.key].limits(view.span)) for trace, lane in lanes.items())
    if any(high < lane.low or low > lane.high for lane, (low, high) in limits):
        return f"{key('F')} here shows all curves."
    take = session.shown
    if content.stand_in and take and not len(take.skeleton):
        return f"Showing {content.traces[0].group}. Select others to see their curves."
    if take and len(take.non_joint_names.intersection(session.selection.joints)) > MOST_SHOWN:
        return f"Showing the last {MOST_SHOWN} of the selected markers and channels."
    return f"Showing {content.traces[0].group}. Select a joint to see its curves." if content.stand_in else ""
