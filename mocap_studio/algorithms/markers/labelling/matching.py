"""Labels one frame's cloud of points from a template alone, wherever the body stands and however it is posed."""

from __future__ import annotations

import numpy as np

from mocap_studio.algorithms.markers.labelling.template import NEIGHBOURS, UNKNOWN_CM, Template, evidence
from mocap_studio.maths import Array, rigid, vectors

_HEADINGS, _STARTS, _ROUNDS, _READINGS = 12, 10, 24, 4
_LEAST_EVIDENCE = 0.3


def _placements(template: Template, cloud: Array) -> Array:
    """(labels, points, starts): squared distances, with the template's poses turned and moved to lie on the cloud."""
    angles = np.linspace(0, 2 * np.pi, _HEADINGS, endpoint=False)
    x, y, z = (template.poses - np.nanmedian(template.poses, axis=1, keepdims=True))[..., None]
    turned = np.array(
        [x * np.cos(angles) + z * np.sin(angles), y + 0 * angles, z * np.cos(angles) - x * np.sin(angles)]
    )
    placed = turned.reshape(3, len(x), -1) + np.median(cloud, axis=1)[:, None, None]
    squares = np.nan_to_num(((placed[:, :, None] - cloud[:, None, :, None]) ** 2).sum(axis=0), nan=40.0**2)
    misses = np.minimum(np.sqrt(squares), 30)
    costs = (misses.min(axis=0).mean(axis=0) + misses.min(axis=1).mean(axis=0)).reshape(-1, _HEADINGS)
    best = costs.argmin(axis=0) * _HEADINGS + np.arange(_HEADINGS)  # a body's front is much like its back
    return squares[..., best[np.argsort(costs.min(axis=0))[:_STARTS]]]


def _shape_misses(template: Template, points: Array) -> Array:
    """For each label, how far its neighbourhood is from any known pose of it. Unlike distances, that sees a mirror."""
    group = np.column_stack([np.arange(points.shape[1]), template.neighbours[:, :NEIGHBOURS]]).T
    poses = template.poses[..., :: max(1, template.poses.shape[2] // 4)]
    shapes = poses[:, group].reshape(3, len(group), -1)
    found = np.repeat(points[:, group], poses.shape[2], axis=2)
    misses = vectors.length(rigid.carried(*rigid.fit(shapes, found), shapes) - found)
    return np.log1p(np.nan_to_num(misses, nan=5) ** 2 / 4).mean(axis=0).reshape(-1, poses.shape[2]).min(axis=1)


def match_template(template: Template, cloud: Array, fixed: Array) -> list[tuple[Array, float]]:
    """The best few readings: for each label its point of the cloud (3, points) or -1, and the evidence for all.

    fixed: likewise, for the labels that are known already. This is graduated assignment on the distances between
    neighbours, from several starts at once.
    """
    from scipy.optimize import linear_sum_assignment

    near = template.neighbours
    labels, size, rows = len(near), cloud.shape[1], np.arange(len(near))[:, None]
    apart = vectors.length(cloud[:, :, None] - cloud[:, None]).astype(np.float32)
    lengths, spreads = (table[rows, near, None].astype(np.float32) for table in (template.lengths, template.spreads))
    odds = np.empty((labels, size, near.shape[1], size), np.float32)
    for own, length, spread in zip(odds, lengths, spreads):
        own[:] = np.where(spread < UNKNOWN_CM, evidence(apart[:, None] - length, spread), 0)
    odds[:, np.arange(size), :, np.arange(size)] = odds.min()
    odds *= (0.85 ** np.arange(near.shape[1], dtype=np.float32))[:, None]
    barred = np.zeros((labels, size, 1), np.float32)
    known = np.flatnonzero(fixed >= 0)
    barred[known], barred[:, fixed[known]], barred[known, fixed[known]] = -1e3, -1e3, 30

    def shares(scores: Array) -> Array:
        table = np.exp(np.clip(scores - np.maximum(scores.max(axis=1, keepdims=True), 0), -40, 0)).astype(np.float32)
        for _ in range(8):
            table /= np.maximum(table.sum(axis=0, keepdims=True), 0.3)
            table /= table.sum(axis=1, keepdims=True) + 1e-9
        return table

    def support(table: Array) -> Array:
        return odds.reshape(labels, size, -1) @ table[near].reshape(labels, -1, table.shape[2])

    lying = -1.5 * np.log1p(_placements(template, cloud) / 12.0**2)
    table = shares(2 * lying + barred)
    for sharpness in np.geomspace(0.25, 1.5, _ROUNDS):
        scores = support(table)
        scores -= scores.max(axis=1, keepdims=True)
        table = (table + shares(sharpness * scores + lying + barred)) / 2
    results: dict[bytes, tuple[Array, float]] = {}
    for start in range(table.shape[2]):
        hard = table[..., [start]]
        for _ in range(3):
            gains = (support(hard) + 0.5 * lying[..., [start]] + barred)[..., 0]
            chosen = np.array(linear_sum_assignment(np.maximum(gains, -3), maximize=True))
            chosen = chosen[:, gains[*chosen] > -3]
            hard = np.zeros_like(hard)
            hard[*chosen] = 1
        points, fits = np.full((3, labels), np.nan), support(hard)[*chosen, 0]
        points[:, chosen[0]] = cloud[:, chosen[1]]
        choice = np.full(labels, -1)
        choice[chosen[0]] = np.where(fits > _LEAST_EVIDENCE, chosen[1], -1)
        if choice.tobytes() not in results:
            results[choice.tobytes()] = choice, fits.sum() - 4 * _shape_misses(template, points)[chosen[0]].sum()
    return sorted(results.values(), key=lambda result: -result[1])[:_READINGS]
