"""Makes the scene of the present frame."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mocap_studio.algorithms.markers.links import marker_links
from mocap_studio.algorithms.markers.residuals import has_residuals, marker_offsets
from mocap_studio.algorithms.sequence.seams import seams_of
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.core.measured import Measured
from mocap_studio.gui.core.session import Session
from mocap_studio.gui.viewport.scene.body_composer import BodyComposer
from mocap_studio.gui.viewport.scene.bone_shapes import Anatomy
from mocap_studio.gui.viewport.scene.character_cache import CharacterCache
from mocap_studio.gui.viewport.scene.cloud import Markers, ball_radius, cloud_of, has_body
from mocap_studio.gui.viewport.scene.colouring import marker_balls, painted, rgba, slimmed, tinted
from mocap_studio.gui.viewport.scene.figure import Figure, Solids, figures
from mocap_studio.gui.viewport.scene.loop_offset import staged
from mocap_studio.gui.viewport.scene.scene import SEAM_TONES, OverlayOptions, Scene, Trail
from mocap_studio.gui.viewport.scene.skinned_mesh import Posed
from mocap_studio.maths import Array
from mocap_studio.model.markers import joint_seen
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

TRAIL_SECONDS = 0.6
MOST_TRAILS = 8
ONION_SECONDS = 0.15
_ONION_OPACITY = {-1: 0.42, 1: 0.42, -2: 0.26, 2: 0.26, -3: 0.14, 3: 0.14}
_MOST_TRAIL_FRAMES = 150
_KEPT_ANATOMIES = 4


class Composer:
    """Makes scenes from the session, posing only the frames that they show."""

    def __init__(
        self, session: Session, queue: JobQueue | None = None, measured: Callable[[], None] = lambda: None
    ) -> None:
        """With a queue, links and residuals are left out until it has measured them."""
        self._session = session
        self._links = Measured(lambda take, _: marker_links(take), _link_shape, queue, measured)
        self._offsets = Measured(lambda take, _: marker_offsets(take), _offset_shape, queue, measured)
        self._seams = Measured(lambda take, _: seams_of(take), _seam_shape, queue, measured)
        self._bodies = BodyComposer(session, queue, measured)
        self.characters = CharacterCache(queue, measured, lambda problem: session.say(problem, "warning"))
        self._anatomies: list[Anatomy] = []
        self._ghost: tuple[Take, int, Figure] | None = None
        self._old_trails: tuple[object, list[Trail]] | None = None
        self._sizes: dict[object, float] = {}

    def forget(self) -> None:
        self._anatomies, self._ghost, self._old_trails, self._sizes = [], None, None, {}
        self.characters.look_again()
        self._links.forget()
        self._offsets.forget()
        self._seams.forget()
        self._bodies.forget()

    def size(self, take: Take) -> float:
        """The body's height, or else the spread of the markers and rigid bodies."""
        if has_body(take):
            return self.anatomy(take).height
        if (key := (take.space, len(take.curves), len(take.history))) not in self._sizes:
            self._sizes[key] = cloud_of(take).size()
        return self._sizes[key]

    def anatomy(self, take: Take) -> Anatomy:
        known = next((anatomy for anatomy in self._anatomies if anatomy.fits(take)), None)
        if known is None:
            known = Anatomy(take)
            self._anatomies = [known, *self._anatomies][:_KEPT_ANATOMIES]
        return known

    def compose(self, options: OverlayOptions, hovered: str | None) -> Scene:
        (take, ghost), frame = staged(self._session), self._session.playhead
        if take is None:
            return Scene()
        scene = self._of_joints(take, ghost, frame, options, hovered) if len(take.skeleton) else Scene(frame=frame)
        scene = self._with_seam(scene, take) if take.sequence and "seams" in options.shown else scene
        scenery = self.characters.scenery(take) if options.scenery else []
        scene = replace(scene, space=take.space, meshes=[*scene.meshes, *scenery])
        return self._with_markers(scene, take, ghost, options, hovered) if take.markers else scene

    def _with_seam(self, scene: Scene, take: Take) -> Scene:
        near = [seam for seam in self._seams.of(take) or () if seam.shows(scene.frame)]
        if not near:
            return scene
        seam = min(near, key=lambda seam: abs(seam.frame - scene.frame))
        ghosts = (figures(side, self.anatomy(take), [scene.frame - seam.start])[0] for side in seam.sides)
        faint = [tinted(ghost, tone, 0.5).apart_from(scene.solid) for ghost, tone in zip(ghosts, SEAM_TONES)]
        return replace(scene, seam=seam, translucent=Solids.joined([scene.translucent, *faint]))

    def _with_markers(
        self, scene: Scene, take: Take, ghost: Take | None, options: OverlayOptions, hovered: str | None
    ) -> Scene:
        cloud, frame = cloud_of(take), scene.frame
        indices = cloud.roster.indices
        selected = [indices[name] for name in self._session.selection.joints if name in indices]
        radius = ball_radius(self.size(self._session.take or take))
        markers = Markers(
            cloud.roster, cloud.at(frame), radius, selected, indices.get(hovered or ""), cloud.filled_at(frame)
        )
        balls, trailed = (
            [marker_balls(markers, self._faulty(frame))],
            selected[-MOST_TRAILS:] if "trails" in options.shown else [],
        )
        for step, skin in _onion_frames(take, frame, options).items():
            tint = rgba("sky") + (rgba("accent" if step < 0 else "good") - rgba("sky")) * 2 * _ONION_OPACITY[step]
            balls.append(replace(markers, points=cloud.at(skin)).balls(tint, 0.6))
        frames = _trail_frames(take, frame)
        trails = [
            Trail(m, frames, cloud.paths([m], frames)[:, 0], "selected", cloud.filled(m, frames)) for m in trailed
        ]
        if ghost is not None and ghost.markers:
            old = cloud_of(ghost)
            places, rows = old.at(frame), np.array([old.roster.indices.get(name, -1) for name in take.markers])
            balls.append(replace(markers, points=places).balls(rgba("ghost"), 0.75))
            markers = replace(markers, before=np.where(rows >= 0, places[:, rows], np.nan))
            trails[:0] = [
                Trail(m, frames, old.paths([rows[m]], frames)[:, 0], "ghost") for m in trailed if rows[m] >= 0
            ]
        markers = self._fitted(markers, take, frame, options)
        solid = Solids.joined([scene.solid, *map(Solids.of_balls, balls)])
        return replace(scene, solid=solid, markers=markers, marker_trails=trails)

    def _fitted(self, markers: Markers, take: Take, frame: int, options: OverlayOptions) -> Markers:
        """Previews and drags go by what was measured on the committed take, where that fits them."""
        committed = self._session.take or take
        if "links" in options.shown:
            fits = _link_shape(committed) == _link_shape(take)
            markers = replace(markers, links=self._links.of(committed if fits else take))
        if "residuals" in options.shown and has_residuals(take):
            fits = _offset_shape(committed) == _offset_shape(take)
            if offsets := self._offsets.of(committed if fits else take):
                markers = replace(
                    markers, expected=take.space.to_stage(offsets.expected(take, np.array([frame]))[..., 0])
                )
        return markers

    def _of_joints(
        self, take: Take, ghost: Take | None, frame: int, options: OverlayOptions, hovered: str | None
    ) -> Scene:
        indices, steps = take.skeleton.indices, _onion_frames(take, frame, options)
        selected = [indices[name] for name in self._session.selection.joints if name in indices]
        under_pointer = indices.get(hovered or "")
        figure, *skins = figures(take, self.anatomy(take), [frame, *steps.values()])
        faint = [
            tinted(skin, "accent" if step < 0 else "good", _ONION_OPACITY[step]) for step, skin in zip(steps, skins)
        ]
        names, layer = [take.skeleton.names[joint] for joint in selected[-MOST_TRAILS:]], self._session.layer
        # The handles of the current layer's offsets lie on trails.
        names = [name for name in names if "trails" in options.shown or (layer and layer.chain(name))]
        trails = self._trails(take, names, frame, "selected")
        faulty = [indices[name] for name in self._faulty(frame) if name in indices]
        meshes, covered = self._meshes(take, figure, frame, options)
        hidden = covered if options.character == "mesh" else None
        solid = painted(figure, selected, under_pointer, faulty, hidden)
        solid = slimmed(solid) if meshes else solid
        if ghost is not None and len(ghost.skeleton):
            moved = tinted(self._ghost_figure(ghost, frame), "ghost", 0.62).apart_from(solid)
            # Its head would show through a mesh's, moved or not.
            faint.insert(0, replace(moved, heads=moved.heads[:0]) if meshes else moved)
            old = self._ghost_trails(ghost, names, frame)
            trails = [was for was in old if not any(np.array_equal(was.points, now.points) for now in trails)] + trails
        weighs = "centre_of_mass" in options.shown
        return Scene(
            figure,
            frame,
            selected,
            under_pointer,
            solid,
            Solids.joined(faint),
            trails,
            meshes=meshes,
            capsules=self._bodies.capsules(take, figure, frame, options),
            weights=self._bodies.weights(take, _trail_frames(take, frame), frame) if weighs else [],
        )

    def _meshes(
        self, take: Take, figure: Figure, frame: int, options: OverlayOptions
    ) -> tuple[list[Posed], Array | None]:
        """The character, or in its place the mannequins; and a mask of the joints that they cover."""
        if "mannequin" in options.shown and (found := self._bodies.of(take)):
            covered = np.isin(np.arange(len(take.skeleton)), [joint for body in found for joint in body.actor.joints])
            return [body.mannequin(figure) for body in found], covered
        without = self._bodies.hidden_meshes(take)
        character = None if options.character == "skeleton" else self.characters.character(take, frame, without)
        return ([character[0]], character[1]) if character else ([], None)

    def _faulty(self, frame: int) -> list[str]:
        """The joints and markers with a finding on this frame, unless a preview shows them mended."""
        marks = () if self._session.ghost else self._session.marks
        return [finding.target for finding in marks if finding.start <= frame <= finding.end]

    def _ghost_figure(self, ghost: Take, frame: int) -> Figure:
        """It stays the same all through a drag."""
        if self._ghost is None or self._ghost[:2] != (ghost, frame):
            self._ghost = ghost, frame, figures(ghost, self.anatomy(ghost), [frame])[0]
        return self._ghost[2]

    def _ghost_trails(self, ghost: Take, names: list[str], frame: int) -> list[Trail]:
        if self._old_trails is None or self._old_trails[0] != (ghost, names, frame):
            self._old_trails = (ghost, names, frame), self._trails(ghost, names, frame, "ghost")
        return self._old_trails[1]

    def _trails(self, take: Take, names: list[str], frame: int, tone: str) -> list[Trail]:
        skeleton, anatomy = take.skeleton, self.anatomy(take)
        joints = [skeleton.indices[name] for name in names if name in skeleton.indices]
        if not joints:
            return []
        # Turning a joint does not move it: its faults show at the far end of its bone.
        tails = [int(end) for end in anatomy.ends[anatomy.starts == joints[-1]]]
        points = list(dict.fromkeys(joints + (tails if len(tails) == 1 else [])))
        owners = list(dict.fromkeys(skeleton.point_joints[point] for point in points))
        tips = [p for owner in owners for p in np.flatnonzero(anatomy.owners == owner)[1:]]
        frames = _trail_frames(take, frame)
        paths = dict(zip(owners + tips, take.space.to_stage(world_pose(take, frames, owners).points).swapaxes(0, 1)))
        owned = ((skeleton.point_joints[point], paths[point]) for point in points)
        return [
            Trail(joint, frames, np.where(joint_seen(take, skeleton.names[joint], frames), path, np.nan), tone)
            for joint, path in owned
        ]


def _link_shape(take: Take) -> object:
    return take.markers, take.marker_roles, take.space.cm_per_unit


def _seam_shape(take: Take) -> object:
    return take.id, take.skeleton.names


def _offset_shape(take: Take) -> object:
    return take.markers, take.skeleton, take.space


def _trail_frames(take: Take, frame: int) -> Array:
    reach = min(max(round(TRAIL_SECONDS * take.fps), 2), _MOST_TRAIL_FRAMES)
    return np.arange(max(frame - reach, 0), min(frame + reach + 1, take.frames))


def _onion_frames(take: Take, frame: int, options: OverlayOptions) -> dict[int, int]:
    spacing = max(round(ONION_SECONDS * take.fps), 1)
    frames = {step: frame + step * spacing for step in _ONION_OPACITY if "onion_skins" in options.shown}
    return {step: skin for step, skin in frames.items() if 0 <= skin < take.frames}
