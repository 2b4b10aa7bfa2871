"""Decides where the camera goes: following, framing and the standard views."""

from __future__ import annotations

from dataclasses import replace
from math import pi
from typing import Literal

import numpy as np

from mocap_studio.gui.editor import Editor
from mocap_studio.gui.viewport import follow, walking_on
from mocap_studio.gui.viewport.anatomy import Anatomy
from mocap_studio.gui.viewport.camera import FROM_ABOVE, THREE_QUARTERS, Camera
from mocap_studio.gui.viewport.figure import Figure, figures
from mocap_studio.gui.viewport.scene import Composer
from mocap_studio.maths import Array
from mocap_studio.model.pose import spread_frames
from mocap_studio.model.take import Take

Angle = Literal["perspective", "front", "side", "top"]
_BODY_MARGIN, _JOINT_MARGIN, _MOST_STRAY = 0.075, 0.18, 0.5
"""In body heights."""
_PATH_FRAMES = 48


class Director:
    def __init__(self, editor: Editor, composer: Composer) -> None:
        self._editor, self._session, self._composer = editor, editor.session, composer
        self.camera = Camera()
        self.angle: Angle = "perspective"
        self._following = True
        self._anchor: Array | None = None
        self._frame = -1
        self._strayed: Array | None = None
        """How far the camera went to frame a pop of the root; it comes back on any other frame."""
        self._framed: Anatomy | None = None
        self._free_view = (THREE_QUARTERS, FROM_ABOVE)
        self._fitted: tuple[Array, float] | None = None
        """Until the user moves the camera: points about its target, and a margin, to fit into a resized view."""

    def look(self, camera: Camera) -> None:
        self.camera, self._fitted = camera, None
        if not camera.orthographic:
            self.angle = "perspective"

    def resize(self, width: int, height: int) -> None:
        self.camera = replace(self.camera, width=max(width, 1), height=max(height, 1))
        if self._fitted is not None:
            points, margin = self._fitted
            fitting = self.camera.framing(points + self.camera.target[:, None], margin)
            self.camera = replace(self.camera, distance=fitting.distance)

    def start_afresh(self) -> None:
        self._framed, self._strayed, self._frame = None, None, -1

    def set_following(self, following: bool) -> None:
        self._following, self._anchor = following, None
        self._session.walks_on = following
        self.keep_up()
        if following and (figure := self._figure()):
            self.reveal(figure.joints[:, [figure.anatomy.hips]])

    def keep_up(self) -> None:
        """Catch up with the take and the playhead."""
        session = self._session
        take, shown = session.take, session.shown
        if take is None or shown is None or not (len(take.skeleton) and len(shown.skeleton)):
            return
        # A camera that followed a drag of the hips would hide the drag.
        followed = take if self._editor.dragging and take.frames == shown.frames else shown
        if self._following:
            if (anchor := walking_on.anchor(session)) is None:
                anchor = follow.anchor(followed, self._composer.anatomy(followed), session.playhead)
            if self._anchor is not None and followed.layers and session.playhead == self._frame:
                # Nor may it jump when the hips are let go: it catches up once time moves on.
                near = np.linalg.norm(anchor - self._anchor) < _MOST_STRAY * self._composer.anatomy(followed).height
                anchor = self._anchor if near else anchor
            if self._anchor is not None:
                self.camera = self.camera.moved(anchor - self._anchor)
            if self._strayed is not None and session.playhead != self._frame:
                self.camera, self._strayed = self.camera.moved(-self._strayed), None
            self._anchor, self._frame = anchor, session.playhead
        anatomy = self._composer.anatomy(take)
        if self._framed is None or not _alike(anatomy, self._framed):
            self._framed = anatomy
            self._introduce(shown)

    def _introduce(self, take: Take) -> None:
        """Leaves room for the tallest and widest poses of the take, which the camera will meet as it follows."""
        anatomy = self._composer.anatomy(take)
        now, *others = figures(take, anatomy, [self._session.playhead, *spread_frames(take, 12)])
        self._free_view = (anatomy.heading(now.points) + THREE_QUARTERS, FROM_ABOVE)
        self._turn(self.angle, now)
        hips = now.points[:, [anatomy.hips]]
        poses = [other.body + (hips - other.points[:, [anatomy.hips]]) * [[1], [0], [1]] for other in others]
        near = [pose for pose in poses if abs(pose[1].min() - now.body[1].min()) < 0.15 * anatomy.height]
        points, margin = np.hstack([now.body, *near]), _BODY_MARGIN * anatomy.height
        if (stray := self._stray(now)) is not None:
            # Framing a pop of the root would leave the camera beside the body on every other frame.
            points = points - stray[:, None]
        self.camera = self.camera.framing(points, margin)
        self._fitted = (points - self.camera.target[:, None], margin)

    def _stray(self, figure: Figure) -> Array | None:
        """How far the hips have popped from the path that the camera follows."""
        if not self._following or self._anchor is None:
            return None
        stray = (figure.points[:, figure.anatomy.hips] - self._anchor) * [1, 0, 1]
        return stray if np.linalg.norm(stray) > _MOST_STRAY * figure.anatomy.height else None

    def turn_to(self, angle: Angle) -> None:
        if self.angle == "perspective":
            self._free_view = (self.camera.yaw, self.camera.pitch)
        self._turn(angle, self._figure())

    def _turn(self, angle: Angle, figure: Figure | None) -> None:
        """Front is along whichever axis of the stage the body faces most."""
        quarter = pi / 2
        front = round(figure.anatomy.heading(figure.points) / quarter) * quarter if figure else 0.0
        level = {"front": (front, 0.0), "side": (front + quarter, 0.0), "top": (front, quarter)}
        yaw, pitch = level.get(angle, self._free_view)
        self.camera, self.angle = replace(self.camera, yaw=yaw, pitch=pitch, orthographic=angle in level), angle

    def frame_joints(self, joints: list[int]) -> None:
        """With their bones; or the body, if there are none."""
        if figure := self._figure():
            anatomy = figure.anatomy
            points = figure.points[:, [*joints, *anatomy.ends[np.isin(anatomy.starts, joints)]]]
            points, margin = (points, _JOINT_MARGIN) if joints else (figure.body, _BODY_MARGIN)
            self.look(self.camera.framing(points, margin * anatomy.height))
            self._strayed = self._stray(figure)

    def frame_all(self, others: list[Array], their_paths: list[Array]) -> None:
        """The body and these others; and while the camera stands still, all the ground that they cover."""
        take = self._session.shown
        if (self._following and not others) or take is None or not len(take.skeleton):
            self.frame_joints([])
            return
        anatomy = self._composer.anatomy(take)
        now, *poses = figures(take, anatomy, [self._session.playhead, *spread_frames(take, _PATH_FRAMES)])
        ways = [] if self._following else [*their_paths, *(pose.body for pose in poses)]
        margin = _JOINT_MARGIN if others else _BODY_MARGIN  # Their names need room.
        self.look(self.camera.framing(np.hstack([now.body, *others, *ways]), margin * anatomy.height))

    def reveal(self, points: Array) -> None:
        """Pans to these points (3, n), unless they are in view."""
        if not self.camera.sees(points, margin=min(self.camera.width, self.camera.height) * 0.04):
            self.look(replace(self.camera, target=points.mean(axis=1)))

    def _figure(self) -> Figure | None:
        take = walking_on.staged(self._session)[0]
        if take is None or not len(take.skeleton):
            return None
        return figures(take, self._composer.anatomy(take), [self._session.playhead])[0]


def _alike(a: Anatomy, b: Anatomy) -> bool:
    """Whether one camera suits both. It does not once units or the up axis have been corrected."""
    return a.space.up == b.space.up and 2 / 3 < a.height / b.height < 3 / 2
