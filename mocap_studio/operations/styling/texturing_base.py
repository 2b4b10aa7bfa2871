"""What texturing and synthesis share: sources, matching, paths, the layer and the report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, get_args

import numpy as np

from mocap_studio.algorithms.blend.conforming import conform
from mocap_studio.algorithms.body import bodies
from mocap_studio.algorithms.body.t_pose import opens_on_a_pose
from mocap_studio.algorithms.contacts.foot_lock import Miss
from mocap_studio.algorithms.synthesis.contacts import foot_points, resting
from mocap_studio.algorithms.synthesis.fragment_paths import Path
from mocap_studio.algorithms.synthesis.library import Library, Source
from mocap_studio.algorithms.synthesis.matching import Angles, Demands, good_paths, usual_angles
from mocap_studio.algorithms.synthesis.signals import Signals
from mocap_studio.errors import MocapError
from mocap_studio.maths import Array
from mocap_studio.maths.spans import Span
from mocap_studio.model import layer_evaluation, tracks
from mocap_studio.model.annotations import Place
from mocap_studio.model.layers import Layer
from mocap_studio.model.selection import Selection
from mocap_studio.model.skeleton import ROTATIONS, TRANSLATIONS
from mocap_studio.model.take import Take
from mocap_studio.operations.contacts.foot_lock import miss_places, miss_warnings
from mocap_studio.operations.core.base import Alternative, Operation, Result
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.parameters import parameter
from mocap_studio.progress import Progress
from mocap_studio.wording import listed, plural

Band = Literal["auto", "4-8", "2-4", "1-2", "0.5-1", "0-0.5"]
BANDS: tuple[Band, ...] = get_args(Band)
"""After the first, each is in the place that `bands.split` gives it."""
_POOR_MATCH = 0.7


@dataclass(frozen=True, eq=False)
class Found:
    path: Path
    number: int
    is_last: bool
    angles: tuple[str, ...]
    band: int
    rhythm: float
    vigour: Array


@dataclass(frozen=True)
class Borrowing(Operation):
    group = "Style"
    remembered = False

    source: tuple[OtherTake, ...] = parameter((), "The captures to take the motion from.")
    match: tuple[str, ...] = parameter(
        (),
        "The joints, or single angles such as LeftLeg.rx, by which fragments are matched. Empty is the hips, knees, "
        "shoulders and elbows that move.",
        label="Matching angles",
        unset="the limbs that move",
    )
    band: Band = parameter(
        "auto", "The band, in Hz, that is cut and matched. Auto is the sketch's liveliest.", label="Matching band, Hz"
    )
    matches: int = parameter(
        10,
        "The matches kept for each fragment. Few follow the sketch closely; many give longer runs and more paths.",
        low=1,
        high=200,
        slider=(1, 40),
        label="Matches kept",
    )
    path: int = parameter(1, "Which good path through the sources to take; 1 is the best.", low=1, high=50)

    def is_quick(self, take: Take, selection: Selection) -> bool:
        return False

    def _library(self, sketch: Signals, lost: Span | None = None) -> Library:
        """lost: frames of the sketch that it must not lend to itself."""
        sources = []
        for other in self.source or [None]:
            given = other.load() if other else sketch.take
            take = conform(given, sketch.take) if other else given
            signals = Signals(take, first_frame(take), sketch) if other else sketch
            usable = np.ones(take.frames, bool)
            if lost and _is_same(take, sketch.take):
                usable[lost[0] : lost[1] + 1] = False
            sources.append(Source(given.name, signals, usable[signals.first :], given.fps / take.fps))
        if not (library := Library(sources)).spans:
            names = ", ".join(source.name for source in sources)
            raise MocapError(f"Too little of {names} is left to take motion from. Choose a longer source.")
        return library

    def _found(
        self,
        sketch: Signals,
        library: Library,
        span: Span,
        demands: Demands,
        invented: Sequence[int],
        in_step: bool,
        progress: Progress,
    ) -> Found:
        take = sketch.take
        names = self.match or usual_angles(sketch, invented)
        angles = Angles.of(names, sketch, library)
        band = angles.liveliest_band(span) if self.band == "auto" else BANDS.index(self.band)
        legs = [leg for body in bodies(take) for leg in body.legs if not {leg.upper, leg.lower} & {*invented}]
        if in_step and legs:
            points = foot_points(take, legs)

            def stances(signals: Signals) -> Array:
                return resting(signals.take, points).reshape(len(legs), 2, -1).max(axis=1)[:, signals.first :]

            demands = replace(demands, stances=(stances(sketch), library.read(stances)))
        every = good_paths(angles, band, span, library, demands, self.matches, take.fps, progress)
        paths = list(islice(every, self.path + 1))
        number = min(self.path, len(paths))
        path = paths[number - 1]
        rhythm, vigour = angles.rhythm(band, take.fps), angles.vigour(band, path, take.fps)
        return Found(path, number, number == len(paths), names, band, rhythm, vigour)

    def _result(
        self, take: Take, sketch: Signals, library: Library, found: Found, layer: str, did: str, misses: Sequence[Miss]
    ) -> Result:
        """take: with the new layer. did: the summary's first words."""
        places = []
        for run in found.path.runs:
            (name, first), (_, last) = (library.origin(frame) for frame in run.source_cuts[[0, -1]])
            start, end = (int(frame) + sketch.first for frame in run.cuts[[0, -1]])
            places.append(Place("", start, end, f"{name} {first}–{last}"))
        summary = (
            f"{did} on the layer {layer}. Path {found.number} has {plural(len(places), 'stretch')}, "
            f"matched at {BANDS[found.band].replace('-', '–')} Hz by {listed(found.angles, 8)}."
        )
        warnings = miss_warnings(misses)
        if found.number < self.path:
            warnings += (f"Path {found.number} is the last good one. More sources or more matches give others.",)
        if found.path.mismatch > _POOR_MATCH:
            warnings += ("The source moves little like the sketch. Try another source, band or matching angles.",)
        steps = [("Next path", found.number + 1)] if not found.is_last else []
        if found.number > 1:
            steps.append(("Previous path", found.number - 1))
        alternatives = tuple(Alternative(label, replace(self, path=number)) for label, number in steps)
        resolved = replace(self, match=found.angles, band=BANDS[found.band], path=found.number)
        return Result(take, summary, warnings, (*places, *miss_places(misses)), alternatives, resolved=resolved)


def first_frame(take: Take) -> int:
    """A T-pose in front of a take is no part of its motion."""
    return int(take.frames > 2 and opens_on_a_pose(take))


def sketch_of(take: Take) -> Signals:
    flat = layer_evaluation.flatten(take)
    return Signals(flat, first_frame(flat))


def signal_span(sketch: Signals, selection: Selection) -> Span:
    """The selected range, as the signals count frames."""
    start, end = selection.span(sketch.take)
    start, end = max(start - sketch.first, 0), end - sketch.first
    if end - start < 2:
        raise MocapError("This needs at least three frames.")
    return start, end


def on_new_layer(take: Take, flat: Take, edited: Take, span: Span, name: str) -> Take:
    """The take with a layer on top that turns how it played, `flat`, into `edited` on these frames."""
    frames = slice(span[0], span[1] + 1)
    changed = edited.changed_since(flat)
    turned, moved = (
        {joint: read(edited, joint, frames) for joint in sorted(joints)}
        for kinds, read in ((ROTATIONS, tracks.rotations), (TRANSLATIONS, tracks.translations))
        for joints in [{take.skeleton.index(channel.target) for channel in changed if channel.kind in kinds}]
    )
    layered = take.with_layer(Layer(name, solo=any(layer.solo for layer in take.playing)))
    return layer_evaluation.posed(layered, turned, moved, span[0], name, tolerance=0)


def counted_joints(take: Take, joints: Sequence[int]) -> str:
    return listed([take.skeleton.names[joint] for joint in joints], 8) if len(joints) < 5 else f"{len(joints)} joints"


def _is_same(source: Take, take: Take) -> bool:
    channels = take.skeleton.channels
    return source.frames == take.frames and all(np.allclose(source.samples(c), take.samples(c)) for c in channels)
