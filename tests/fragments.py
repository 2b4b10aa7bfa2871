"""Labelled marker takes made raw again, and how well their labels come back."""

from dataclasses import replace

import numpy as np

from mocap_studio.model.marker_labels import is_unlabelled
from mocap_studio.model.markers import marker_curves, marker_positions


def shredded(take, seed=0, keep=None, seconds=1.5):
    """In shuffled fragments, with gaps, changes of identity and ghosts. keep: a frame to leave labelled."""
    random, names = np.random.default_rng(seed), [name for name in take.markers if not is_unlabelled(name)]
    points, cm, frames = marker_positions(take, names=names), 1 / take.space.cm_per_unit, take.frames
    curves, fragments, whole = {}, [], points.copy()
    if keep is not None:
        curves = marker_curves(names, np.where(np.arange(frames) == keep, points, np.nan))
        points[..., keep] = np.nan
    for row in range(len(names)):
        start = 0
        while start < frames:
            stop = start + 3 + int(random.exponential(seconds) * take.fps)
            fragments.append((start, points[:, row, start:stop]))
            start = stop + int(random.uniform(0, 0.3) * take.fps) * (random.random() < 0.6)
    for _ in range(int(2 * take.duration) + 2):
        start, row = random.integers(frames), random.integers(len(names))
        away = random.normal(size=(3, 1))
        ghost = whole[:, row, start : start + random.integers(1, 2 + take.fps // 5)]
        fragments.append((start, ghost + away / np.linalg.norm(away) * random.uniform(8, 40) * cm))
    for _ in range(2):
        still = np.nanmean(whole, axis=(1, 2)) + random.uniform(60, 120, 3) * cm
        fragments.append((0, still[:, None] + random.normal(0, 0.03 * cm, (3, frames))))
    tracks, ends = [], []
    for start, samples in sorted(fragments, key=lambda fragment: (fragment[0], random.random())):
        if not (free := [number for number, end in enumerate(ends) if end <= start]):
            free = [len(tracks)]
            tracks.append(np.full((3, frames), np.nan))
            ends.append(0)
        number = random.choice(free)
        ends[number] = start + samples.shape[1]
        tracks[number][:, start : ends[number]] = samples
    curves |= marker_curves([f"*{number}" for number in range(len(tracks))], np.stack(tracks, axis=1))
    return replace(take, curves=curves, keys={})


def shares(truth, raw, result):
    """Of the real samples in the fragments: those with the right label, and a wrong one (ghosts among them)."""
    names = [name for name in truth.markers if not is_unlabelled(name)]
    wanted = marker_positions(truth, names=names)
    loose = marker_positions(raw)
    total = sum((loose == wanted[:, [row]]).all(axis=0).any(axis=0).sum() for row in range(len(names)))
    found, right, wrong = {name.rpartition(":")[2]: name for name in result.markers}, 0, 0
    for row, name in enumerate(names):
        if own := found.get(name.rpartition(":")[2]):
            given = marker_positions(result, names=[own])[:, 0]
            same = (given == wanted[:, row]).all(axis=0)
            right, wrong = right + same.sum(), wrong + (np.isfinite(given[0]) & ~same).sum()
    return right / total, wrong / total


def crowd(take, count):
    """So many copies of a take's markers, standing 150 cm apart in rows of three."""
    points, across = marker_positions(take), 150 / take.space.cm_per_unit * take.space.stage_axes[[0, 2]].T
    curves = {}
    for number in range(count):
        names = [f"{name}_{number}" for name in take.markers]
        curves |= marker_curves(names, points + (across @ divmod(number, 3))[:, None, None])
    return replace(take, curves=curves, keys={})
