"""The window's panels. Their order is that of the tabs, of their menu entries, and of their creation."""

from mocap_studio.gui.browser.joint_tree import JOINTS
from mocap_studio.gui.browser.take_browser import TAKES
from mocap_studio.gui.curves.panel import CURVES
from mocap_studio.gui.library.panel import LIBRARY
from mocap_studio.gui.locomotion.panel import LOCOMOTION
from mocap_studio.gui.marker_health.panel import HEALTH
from mocap_studio.gui.operation.pages import OPERATION
from mocap_studio.gui.panels.body_panel import BODY
from mocap_studio.gui.panels.history_panel import HISTORY
from mocap_studio.gui.panels.layer_panel import LAYERS
from mocap_studio.gui.panels.pose_panel import POSES
from mocap_studio.gui.reference.panel import REFERENCE
from mocap_studio.gui.review.compare_panel import COMPARE
from mocap_studio.gui.review.reviewer import FINDINGS
from mocap_studio.gui.sequence.panel import SEQUENCE
from mocap_studio.gui.shoot.panel import SHOOT
from mocap_studio.gui.shot_list.panel import SHOTS

PANELS = [
    TAKES,
    BODY,
    POSES,
    REFERENCE,
    JOINTS,
    CURVES,
    HEALTH,
    SEQUENCE,
    COMPARE,
    SHOTS,
    LIBRARY,
    LOCOMOTION,
    OPERATION,
    FINDINGS,
    SHOOT,
    HISTORY,
    LAYERS,
]
