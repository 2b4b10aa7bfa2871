"""Decides where the camera goes: following, framing and the standard views."""

from __future__ import annotations

from dataclasses import replace
from math import pi
from typing import Literal, Protocol

import numpy as np

from mocap_studio.gui.core.session import Session
from mocap_studio.gui.viewport.camera import follow
from mocap_studio.gui.viewport.camera.camera import FROM_ABOVE, THREE_QUARTERS, Camera
from mocap_studio.gui.viewport.scene import loop_offset
from mocap_studio.gui.viewport.scene.cloud import cloud_of, gathered, has_body
from mocap_studio.gui.viewport.scene.composer import Composer
from mocap_studio.gui.viewport.scene.figure import Figure, figures
from mocap_studio.gui.viewport.scene.skinned_mesh import SkinnedMesh
from mocap_studio.maths import Array
from mocap_studio.model.pose import spread_frames
from mocap_studio.model.take import Take

Angle = Literal["perspective", "front", "side", "top"]
_BODY_MARGIN, _JOINT_MARGIN, _MOST_STRAY = 0.075, 0.18, 0.5
"""In body heights."""
_PATH_FRAMES = 48


class Editing(Protocol):
    """As much of the editor as the camera heeds."""

    session: Session

    @property
    def dragging(self) -> bool: ...


class CameraController:
    def __init__(self, editor: Editing, composer: Composer) -> None:
        self._editor, self._session, self._composer = editor, editor.session, composer
        self.camera = Camera()
        self.angle: Angle = "perspective"
        self._following = True
        self._anchor: Array | None = None
        self._by_body = False
        self._skinned_mesh: SkinnedMesh | None = None
        self._frame = -1
        self._strayed: Array | None = None
        """How far the camera went to frame a pop of the root; it comes back on any other frame."""
        self._framed: tuple[str, float] | None = None
        """The up axis and the height of what the camera was set up for."""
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
        elif following and (spots := self._spots()).size:
            self.reveal(np.median(spots, axis=1, keepdims=True))

    def keep_up(self) -> None:
        """Catch up with the take and the playhead."""
        session = self._session
        take, shown = session.take, session.shown
        if take is None or shown is None:
            return
        by_body = has_body(take) and has_body(shown)
        if by_body != self._by_body:  # the hips are followed at their height, and markers on the floor
            self._by_body, self._anchor, self._framed = by_body, None, None
        if not by_body:
            self._keep_up_with_spots(take, shown)
            return
        # A camera that followed a drag of the hips would hide the drag.
        followed = take if self._editor.dragging and take.frames == shown.frames else shown
        if self._following:
            if (anchor := loop_offset.anchor(session)) is None:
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
        skinned_mesh, before = self._composer.characters.character_mesh(shown), self._skinned_mesh
        self._skinned_mesh = skinned_mesh
        if self._needs_framing(take, anatomy.height) or (skinned_mesh is not before and self._fitted is not None):
            self._introduce(shown)

    def _needs_framing(self, take: Take, height: float) -> bool:
        """One camera no longer suits once units or the up axis have been corrected."""
        if self._framed and self._framed[0] == take.space.up and 2 / 3 < height / self._framed[1] < 3 / 2:
            return False
        self._framed = take.space.up, height
        return True

    def _keep_up_with_spots(self, take: Take, shown: Take) -> None:
        """Without a body, the camera goes by the markers and rigid bodies."""
        cloud = cloud_of(take if self._editor.dragging and take.frames == shown.frames else shown)
        if self._following and (anchor := follow.cloud_anchor(cloud, self._session.playhead)) is not None:
            if self._anchor is not None:
                self.camera = self.camera.moved(anchor - self._anchor)
            self._anchor = anchor
        if self._needs_framing(take, size := self._composer.size(take)):
            if (frame := cloud.nearest_seen(self._session.playhead)) is None:
                return
            self._free_view = (THREE_QUARTERS, FROM_ABOVE)
            self._turn(self.angle, None)
            anchors = {f: follow.cloud_anchor(cloud, f) for f in (frame, *spread_frames(shown, 12).tolist())}
            self._anchor = anchors[frame]
            moved = ((f, self._anchor - at) for f, at in anchors.items() if at is not None and self._anchor is not None)
            poses = [gathered(cloud.spots(np.array([f]))[..., 0]) + shift[:, None] for f, shift in moved]
            points, margin = gathered(np.hstack([self._spots(frame), *poses])), _spot_margin(size)
            self.camera = self.camera.framing(points, margin)
            self._fitted = (points - self.camera.target[:, None], margin)

    def _spots(self, frame: int | None = None) -> Array:
        """(3, n) on a frame, by default the playhead's."""
        take, frames = self._session.shown, np.array([self._session.playhead if frame is None else frame])
        return np.empty((3, 0)) if take is None else gathered(cloud_of(take).spots(frames)[..., 0])

    def frame_points(self, points: Array) -> None:
        if points.size and (take := self._session.take):
            self.look(self.camera.framing(points, _spot_margin(self._composer.size(take))))

    def _introduce(self, take: Take) -> None:
        """Leaves room for the tallest and widest poses of the take, which the camera will meet as it follows."""
        anatomy = self._composer.anatomy(take)
        now, *others = figures(take, anatomy, [self._session.playhead, *spread_frames(take, 12)])
        self._free_view = (anatomy.heading(now.points) + THREE_QUARTERS, FROM_ABOVE)
        self._turn(self.angle, now)
        hips = now.points[:, [anatomy.hips]]
        poses = [other.body + (hips - other.points[:, [anatomy.hips]]) * [[1], [0], [1]] for other in others]
        near = [pose for pose in poses if abs(pose[1].min() - now.body[1].min()) < 0.15 * anatomy.height]
        points, margin = np.hstack([now.body, *near, *self._skin()]), _BODY_MARGIN * anatomy.height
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
            points, margin = (
                (points, _JOINT_MARGIN) if joints else (np.hstack([figure.body, *self._skin()]), _BODY_MARGIN)
            )
            self.look(self.camera.framing(points, margin * anatomy.height))
            self._strayed = self._stray(figure)
        else:
            self.frame_points(self._spots())

    def frame_all(self, others: list[Array], their_paths: list[Array]) -> None:
        """The body and these others; and while the camera stands still, all the ground that they cover."""
        take = self._session.shown
        if (self._following and not others) or take is None:
            self.frame_joints([])
            return
        if not has_body(take):
            frames = [self._session.playhead, *(() if self._following else spread_frames(take, _PATH_FRAMES))]
            self.frame_points(np.hstack([*map(self._spots, frames), *others]))
            return
        anatomy = self._composer.anatomy(take)
        now, *poses = figures(take, anatomy, [self._session.playhead, *spread_frames(take, _PATH_FRAMES)])
        ways = [] if self._following else [*their_paths, *(pose.body for pose in poses)]
        margin = _JOINT_MARGIN if others else _BODY_MARGIN  # Their names need room.
        self.look(self.camera.framing(np.hstack([now.body, *self._skin(), *others, *ways]), margin * anatomy.height))

    def reveal(self, points: Array) -> None:
        """Pans to these points (3, n), unless they are in view."""
        if not self.camera.sees(points, margin=min(self.camera.width, self.camera.height) * 0.04):
            self.look(replace(self.camera, target=points.mean(axis=1)))

    def _skin(self) -> list[Array]:
        """Points (3, n) of the character, if there is one: a head or a hat may reach far beyond the joints."""
        take = loop_offset.staged(self._session)[0]
        character = take and self._composer.characters.character(take, self._session.playhead)
        return [character[0].outline] if character else []

    def _figure(self) -> Figure | None:
        take = loop_offset.staged(self._session)[0]
        if take is None or not has_body(take):
            return None
        return figures(take, self._composer.anatomy(take), [self._session.playhead])[0]


def _spot_margin(size: float) -> float:
    return max(0.12 * size, 8.0)
