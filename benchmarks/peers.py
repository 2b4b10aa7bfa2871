"""The same jobs in Mocap Studio, Blender and pybvh: `python -m benchmarks.peers --peers PYTHON [--frames N]`.

PYTHON is an interpreter that has `bpy` and `pybvh`. Each tool works in a process of its own, in `peer_jobs.py`.
Its results are checked here before any time is printed.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.peer_jobs import JOBS, TOLERANCE
from benchmarks.takes import long_take
from mocap_studio.formats import registry
from mocap_studio.model.pose import world_pose
from mocap_studio.model.take import Take

OURS = "Mocap Studio"
FRAMES = 1800
AGREEMENT = dict.fromkeys(JOBS, 0.01) | {"smoothing": 0.1, "key reduction": TOLERANCE}
"""How far, in cm, any joint on any frame may be from where it should be."""


def measured(tool: str, python: str, sources: list[Path], folder: Path) -> dict[str, Any]:
    folder.mkdir()
    command = [python, "-m", "benchmarks.peer_jobs", tool, str(folder), *map(str, sources)]
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, cwd=Path(__file__).parents[1], env=one_thread, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{tool} failed in {python}:\n{done.stderr[-2000:]}")
    return json.loads((folder / "figures.json").read_text())


def positions(take: Take, names: tuple[str, ...]) -> np.ndarray:
    """(frames, joints, 3), in cm with Y up."""
    return take.space.to_stage(world_pose(take).positions[:, [take.skeleton.index(name) for name in names]]).T


def result(folder: Path, job: str, names: tuple[str, ...]) -> np.ndarray:
    """Where a job left the joints. A written file is read back."""
    [path] = folder.glob(f"{job}.*")
    if path.suffix != ".npz":
        return positions(registry.read(path).takes[0], names)
    with np.load(path) as stored:
        return stored["positions"][:, [stored["names"].tolist().index(name) for name in names]]


def errors(take: Take, folder: Path, tool: str, jobs: list[str]) -> dict[str, float]:
    """Against the generated take; smoothing against ours, away from the ends, which each pads in its own way."""
    names, found = take.skeleton.names, {}
    for job in jobs:
        ends = round(take.fps / 2) * (job == "smoothing")
        expected = result(folder / OURS, job, names) if job == "smoothing" else positions(take, names)
        distances = np.linalg.norm(result(folder / tool, job, names) - expected, axis=-1)
        found[job] = float(distances[ends : take.frames - ends].max())
    return found


def table(figures: dict[str, dict[str, Any]]) -> str:
    def row(label: str, values: list[float | None], form: str) -> list[str]:
        ours, *theirs = values
        assert ours
        return [label, form.format(ours), *(f"{form.format(v)} ({v / ours:.1f}×)" if v else "–" for v in theirs)]

    tools = figures.values()
    rows = [["", *(f"{tool} {own['version']}".strip() for tool, own in figures.items())], ["---"] * (len(tools) + 1)]
    rows += [row(job, [own["seconds"].get(job) for own in tools], "{:.3f} s") for job in JOBS]
    rows.append(row("keys left", [own.get("keys") for own in tools], "{:,}"))
    moved = (own["errors"].get("key reduction") for own in tools)
    rows.append(["furthest that reduction moved a joint", *("–" if cm is None else f"{cm:.2f} cm" for cm in moved)])
    rows.append(row("peak memory up to writing BVH", [own["common_megabytes"] for own in tools], "{:.0f} MB"))
    rows.append(row("peak memory, all jobs", [own.get("megabytes") for own in tools], "{:.0f} MB"))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON", help="an interpreter with bpy and pybvh")
    parser.add_argument("--frames", type=int, default=FRAMES)
    parser.add_argument("--without-blender", action="store_true", help="for takes that are too long for it")
    options = parser.parse_args()
    pythons = {OURS: sys.executable, "Blender": options.peers, "pybvh": options.peers}
    if options.without_blender:
        del pythons["Blender"]
    take, figures = long_take(options.frames), {}
    with tempfile.TemporaryDirectory() as name:
        folder, warm_up, source = Path(name), Path(name, "short.bvh"), Path(name, "take.bvh")
        registry.write(long_take(30), warm_up)
        registry.write(take, source)
        print(f"{len(take.skeleton)} joints, {take.frames:,} frames, {source.stat().st_size / 1e6:.0f} MB of BVH\n")
        for tool, python in pythons.items():
            own = figures[tool] = measured(tool, python, [warm_up, source], folder / tool)
            own["errors"] = errors(take, folder, tool, list(own["seconds"]))
            print(f"{tool}, error in cm:", ", ".join(f"{job} {cm:.2g}" for job, cm in own["errors"].items()))
    # Only ours promises a bound on reduction. A peer's error there is a figure of the table.
    wrong = [
        f"{tool}: {job}"
        for tool, own in figures.items()
        for job, cm in own["errors"].items()
        if not cm <= AGREEMENT[job] and (tool == OURS or job != "key reduction")
    ]
    print(f"\nThe results do not agree. {'; '.join(wrong)}" if wrong else f"\n{table(figures)}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
