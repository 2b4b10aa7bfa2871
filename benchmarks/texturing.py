"""Texturing, synthesis and repair against held-out walks: `python -m benchmarks.texturing FOLDER`.

The folder holds the CMU walks named in `GROUPS`. Each is held out in turn, with the others of its group as sources.
The defaults were chosen on those, not on the takes of `_untuned`.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.takes import long_take
from mocap_studio.algorithms.body import body_of
from mocap_studio.algorithms.synthesis.library import Library, Source
from mocap_studio.algorithms.synthesis.matching import Angles, Demands, good_paths, usual_angles
from mocap_studio.algorithms.synthesis.signals import Signals, mean_turn
from mocap_studio.formats.registry import read
from mocap_studio.maths import Array, quaternions
from mocap_studio.maths.keys.hermite import Keys
from mocap_studio.maths.signals import bands
from mocap_studio.model import layer_evaluation, tracks
from mocap_studio.model.pose import world_pose
from mocap_studio.model.selection import Selection
from mocap_studio.model.take import Take
from mocap_studio.operations.core.other_take import OtherTake
from mocap_studio.operations.core.running import attempt
from mocap_studio.operations.core.steps import parse
from mocap_studio.operations.styling.synthesize import Synthesize
from mocap_studio.operations.styling.texture import Texture

GROUPS = (("cmu_16_15_walk", "cmu_16_21_walk", "cmu_16_31_walk"), ("cmu_02_01_walk", "cmu_02_02_walk"))
KEY_SECONDS = 0.25


def leg_joints(take: Take) -> list[int]:
    return [joint for leg in body_of(take).legs for joint in (leg.upper, leg.lower, leg.end)]


def arm_joints(take: Take) -> list[int]:
    return [joint for arm in body_of(take).arms for joint in (arm.upper, arm.lower, arm.end)]


def sketched(truth: Take) -> Take:
    """The hips and legs with four keys a second, and every other joint at rest."""
    keyed = {truth.skeleton.names[joint] for joint in (body_of(truth).hips, *leg_joints(truth))}
    times = np.linspace(0, truth.frames - 1, round(truth.duration / KEY_SECONDS) + 1).round().astype(int)
    rest = {c: np.zeros(truth.frames) for c in truth.curves if c.target not in keyed and c.kind.startswith("r")}
    keys = {c: Keys.of(times, samples[times]) for c, samples in truth.curves.items() if c.target in keyed}
    return replace(truth.with_curves(rest).with_keys(keys), name="sketch")


def mean_posed(take: Take, joints: Sequence[int]) -> Take:
    means = {joint: mean_turn(tracks.rotations(take, joint)).repeat(take.frames, axis=1) for joint in joints}
    return tracks.with_tracks(take, means)


def _seen(take: Take, joints: Sequence[int], frames: slice = slice(None)) -> Array:
    pose = world_pose(take, frames, [body_of(take).hips, *joints])
    away = pose.positions[:, 1:] - pose.positions[:, :1]
    return quaternions.rotate(quaternions.inverse(pose.rotations[:, :1]), away)


def distance_cm(take: Take, truth: Take, joints: Sequence[int], frames: slice = slice(None)) -> float:
    """The RMS distance of these joints from the truth's, each seen from its own hips."""
    gaps = _seen(take, joints, frames) - _seen(truth, joints, frames)
    return float(np.sqrt((gaps**2).sum(axis=0).mean())) * truth.space.cm_per_unit


def arm_errors(take: Take, truth: Take) -> tuple[float, float]:
    """Of elbows and wrists, in centimetres: the take's, and that of the truth's own mean pose."""
    joints = [joint for arm in body_of(truth).arms for joint in (arm.lower, arm.end)]
    still = mean_posed(truth, [joint for joint in range(len(truth.skeleton)) if joint != body_of(truth).hips])
    return distance_cm(take, truth, joints), distance_cm(still, truth, joints)


def leg_bands(take: Take) -> Array:
    """Without half a second at each end, where the filters have to guess how the take goes on."""
    flat, margin = layer_evaluation.flatten(take), round(take.fps / 2)
    angles = np.vstack([tracks.angles(flat, joint) for joint in leg_joints(take)])
    return bands.split(angles, take.fps)[..., margin:-margin]


def upper_energy(take: Take, truth: Take) -> float:
    """Of the legs' angles above 2 Hz, as a share of the truth's."""
    ours, theirs = ((leg_bands(own)[:3].sum(axis=0) ** 2).sum() for own in (take, truth))
    return float(ours / theirs)


def own_band_change(take: Take, sketch: Take) -> float:
    """The RMS change of the sketch's liveliest band, as a share of it."""
    before, after = leg_bands(sketch)[:-1], leg_bands(take)[:-1]
    band = (before**2).sum(axis=(1, 2)).argmax()
    return float(np.linalg.norm(after[band] - before[band]) / np.linalg.norm(before[band]))


def _trimmed(take: Take, words: str) -> Take:
    operation, selection = parse(f"trim {words}")
    return attempt(operation, take, selection).take


def walk(path: Path) -> Take:
    """Without the T-pose on its first frame."""
    return _trimmed(read(path).takes[0], "start=1")


def _untuned(folder: Path, walks: Sequence[Take]) -> list[tuple[Take, Sequence[Take]]]:
    """Held-out takes with their sources. walks: those of subject 16."""
    cases: list[tuple[Take, Sequence[Take]]] = []
    for name in ("cmu_05_01_walk", "cgspeed_12_01_walk", "bandai_namco_walk"):
        whole = walk(folder / f"{name}.bvh")
        cuts = (f"end={whole.frames // 2 - 1}", f"start={whole.frames // 2}")
        first, second = (replace(_trimmed(whole, cut), name=f"{name} {cut}") for cut in cuts)
        cases += [(first, [second]), (second, [first])]
    cases += [(walk(folder / f"{name}.bvh"), walks) for name in ("cmu_16_17_turn", "cmu_16_33_stop")]
    runs = [walk(folder / f"cmu_{name}_run.bvh") for name in ("16_35", "02_03", "09_01")]
    return cases + [(run, [other for other in runs if other is not run]) for run in runs]


def _oracle(truth: Take, sources: Sequence[Take]) -> float:
    """How many times nearer the arms are if each fragment takes the good match whose arms are nearest the truth."""
    sketch = Signals(sketched(truth))
    library = Library([Source(take.name, Signals(take, 0, sketch), np.ones(take.frames, bool)) for take in sources])
    angles, span = Angles.of(usual_angles(sketch, ()), sketch, library), (0, truth.frames - 1)
    demands = Demands(angles.library[-1])
    path = next(good_paths(angles, angles.liveliest_band(span), span, library, demands, 200, truth.fps, lambda _: None))
    joints = [joint for arm in body_of(truth).arms for joint in (arm.lower, arm.end)]
    wanted, offered, total = _seen(truth, joints), library.read(lambda signals: _seen(signals.take, joints)), 0.0
    for found, (first, last) in zip(path.options, (pair for run in path.runs for pair in pairwise(run.cuts))):
        frames = np.linspace(found.starts, found.ends, last - first, endpoint=False).round().astype(int)
        total += ((offered[..., frames] - wanted[..., first:last, None]) ** 2).sum(axis=(0, 1, 2)).min()
    return arm_errors(truth, truth)[1] / float(np.sqrt(total / span[1] / len(joints)) * truth.space.cm_per_unit)


def _measure(truth: Take, sources: Sequence[Take]) -> str:
    sketch, given = sketched(truth), tuple(map(OtherTake.of, sources))
    ours, mean = arm_errors(attempt(Synthesize(given), sketch, Selection()).take, truth)
    cells = [f"{ours:.1f} / {mean:.1f} cm = {mean / ours:.2f}x", f"{upper_energy(sketch, truth):.0%}"]
    legs = [joint for leg in body_of(truth).legs for joint in (leg.lower, leg.end)]
    cells[-1] += f", {distance_cm(sketch, truth, legs):.1f} cm"
    for operation in (Texture(given), Texture(given, spare=False), Texture(given, contacts=True)):
        textured = attempt(operation, sketch, Selection()).take
        energy, change = upper_energy(textured, truth), own_band_change(textured, sketch)
        cells.append(f"{energy:.0%}, own band {change:.1%}, {distance_cm(textured, truth, legs):.1f} cm")
    return " | ".join([truth.name, ", ".join(source.name for source in sources), *cells])


def _repair(truth: Take) -> str:
    start, cells = truth.frames // 2 - round(truth.fps / 2), [truth.name]
    lost = slice(start, start + round(truth.fps))
    for limb in (body_of(truth).arms[0], body_of(truth).legs[0]):
        joints = truth.skeleton.branch(limb.upper)
        held = {j: tracks.rotations(truth, j)[:, [start] * (lost.stop - start)] for j in joints}
        broken = tracks.with_tracks(truth, held, start=start)
        selection = Selection(tuple(truth.skeleton.names[joint] for joint in joints), start=start, end=lost.stop - 1)
        mended = attempt(Synthesize(), broken, selection).take
        before, after = (distance_cm(take, truth, [limb.lower, limb.end], lost) for take in (broken, mended))
        cells.append(f"{limb.kind} {before:.1f} to {after:.1f} cm")
    return " | ".join(cells)


if __name__ == "__main__":
    groups = [[walk(Path(sys.argv[1]) / f"{name}.bvh") for name in names] for names in GROUPS]
    print("held out | sources | arms / mean pose | energy, legs: sketch | textured | not spared | contacts kept")
    for group in groups:
        for truth in group:
            others = [other for other in group if other is not truth]
            for sources in [others, *([other] for other in others if len(others) > 1)]:
                print(_measure(truth, sources))
            print(f"{truth.name} | an oracle's path: {_oracle(truth, others):.2f}x")
    print("takes that the defaults were not chosen on")
    for case in _untuned(Path(sys.argv[1]), groups[0]):
        print(_measure(*case))
    print("a limb frozen for a second, repaired from the rest of its take")
    for truth in (take for group in groups for take in group):
        print(_repair(truth))
    minute = long_take(7200)
    for operation in (Synthesize((OtherTake.of(minute),)), Texture((OtherTake.of(minute),))):
        sketch, began = sketched(minute), time.process_time()
        attempt(operation, sketch, Selection())
        print(f"{operation.name}, a minute of 60 joints from a minute: {time.process_time() - began:.2f} s")
