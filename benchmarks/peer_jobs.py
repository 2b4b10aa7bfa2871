"""One tool's side of `peers.py`. A peer's interpreter has no Mocap Studio, so each tool imports only itself."""

from __future__ import annotations

import json
import resource
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

JOBS = ("reading BVH", "world positions", "writing BVH", "writing FBX", "writing GLB", "smoothing", "key reduction")
CUTOFF = 6.0
"""Hz, at which a forward and a backward pass of a second-order Butterworth filter are together 3 dB down."""
TOLERANCE = 0.5
"""In cm, for our key reduction. Blender has no such bound, so it is asked for as many keys as ours left."""


class Bench:
    def __init__(self, source: Path, folder: Path) -> None:
        self.source, self.folder = source, folder
        self.figures: dict[str, Any] = {"seconds": {}, "version": ""}

    def time(self, job: str, work: Callable[[], Any]) -> Any:
        began = time.process_time()
        result = work()
        self.figures["seconds"][job] = time.process_time() - began
        return result

    def write(self, kind: str, work: Callable[[Path], Any]) -> None:
        self.time(f"writing {kind}", lambda: work(self.folder / f"writing {kind}.{kind.lower()}"))

    def keep(self, job: str, names: Sequence[str], positions: np.ndarray) -> None:
        """positions: (frames, joints, 3), in cm with Y up."""
        np.savez(self.folder / f"{job}.npz", names=list(names), positions=positions)

    def note_memory(self, figure: str) -> None:
        """Linux's getrusage would count the parent's peak as this process's own."""
        if sys.platform == "linux":
            self.figures[figure] = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
        else:
            self.figures[figure] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def in_mocap_studio(bench: Bench) -> None:
    from mocap_studio.formats import registry
    from mocap_studio.model.pose import world_pose
    from mocap_studio.operations.core.running import attempt
    from mocap_studio.operations.core.steps import parse

    take = bench.time("reading BVH", lambda: registry.read(bench.source).takes[0])
    names, positions = take.skeleton.names, bench.time("world positions", lambda: world_pose(take).positions.T)
    for job in ("reading BVH", "world positions"):
        bench.keep(job, names, positions)
    bench.write("BVH", lambda path: registry.write(take, path))
    bench.note_memory("common_megabytes")
    for kind in ("FBX", "GLB"):
        bench.write(kind, lambda path: registry.write(take, path))
    (smooth, everything), (reduce, _) = parse(f"smooth cutoff={CUTOFF}"), parse(f"reduce tolerance={TOLERANCE}")
    smoothed = bench.time("smoothing", lambda: attempt(smooth, take, everything).take)
    reduced = bench.time("key reduction", lambda: attempt(reduce, take, everything).take)
    bench.note_memory("megabytes")
    bench.figures |= {"keys": reduced.key_count, "share_of_keys": reduced.key_count / take.key_count}
    for job, edited in (("smoothing", smoothed), ("key reduction", reduced)):
        bench.keep(job, names, world_pose(edited).positions.T)


def in_pybvh(bench: Bench) -> None:
    import pybvh

    warnings.filterwarnings("ignore", module="pybvh")
    bench.figures["version"] = pybvh.__version__
    motion = bench.time("reading BVH", lambda: pybvh.read_bvh_file(bench.source))
    positions = bench.time("world positions", motion.joint_positions)
    for job in ("reading BVH", "world positions"):
        bench.keep(job, motion.joint_names, positions)
    bench.write("BVH", motion.write)
    bench.note_memory("common_megabytes")


def in_blender(bench: Bench) -> None:
    import bpy

    bench.figures["version"] = bpy.app.version_string
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    # In metres, as its exporters expect.
    settings = {"global_scale": 0.01, "update_scene_fps": True}
    bench.time("reading BVH", lambda: bpy.ops.import_anim.bvh(filepath=str(bench.source), **settings))
    rig = bpy.context.object
    whole, names = rig.animation_data.action, [bone.name for bone in rig.pose.bones]
    scene.frame_end = round(whole.frame_range[1])

    def posed() -> np.ndarray:
        heads = np.empty((scene.frame_end, 3 * len(names)), np.float32)
        for frame, row in enumerate(heads, 1):
            scene.frame_set(frame)
            rig.pose.bones.foreach_get("head", row)
        x, y, z = 100 * heads.reshape(len(heads), -1, 3).T
        return np.stack([x, z, -y]).T

    positions = bench.time("world positions", posed)
    for job in ("reading BVH", "world positions"):
        bench.keep(job, names, positions)
    span = {"frame_start": 1, "frame_end": scene.frame_end, "root_transform_only": True, "global_scale": 100}
    bench.write("BVH", lambda path: bpy.ops.export_anim.bvh(filepath=str(path), **span))
    bench.note_memory("common_megabytes")
    # Every frame of one action, with no simplifying, as ours.
    plain = {"add_leaf_bones": False, "bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}
    bench.write("FBX", lambda path: bpy.ops.export_scene.fbx(filepath=str(path), bake_anim_simplify_factor=0, **plain))
    bench.write("GLB", lambda path: bpy.ops.export_scene.gltf(filepath=str(path), export_anim_slide_to_zero=True))

    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "DOPESHEET_EDITOR")
    area.type = "GRAPH_EDITOR"
    area.spaces.active.dopesheet.show_only_selected = False

    def in_graph_editor(job: str, edit: Callable[[], Any]) -> int:
        """Edits a copy of the action, and gives the keys that are left."""
        action = rig.animation_data.action = whole.copy()
        curves = action.layers[0].strips[0].channelbags[0].fcurves
        with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
            bpy.ops.graph.select_all(action="SELECT")
            bench.time(job, edit)
        bench.keep(job, names, posed())
        return sum(len(curve.keyframe_points) for curve in curves)

    # Its cutoff is that of one pass.
    rate = scene.render.fps / scene.render.fps_base
    cutoff = rate / np.pi * np.arctan(np.tan(np.pi * CUTOFF / rate) / (2**0.5 - 1) ** 0.25)
    smooth = bpy.ops.graph.butterworth_smooth
    in_graph_editor("smoothing", lambda: smooth(cutoff_frequency=cutoff, filter_order=1, blend_in_out=0))
    ours = json.loads((bench.folder.with_name("Mocap Studio") / "figures.json").read_text())["share_of_keys"]
    bench.figures["keys"] = in_graph_editor("key reduction", lambda: bpy.ops.graph.decimate(factor=1 - ours))
    bench.note_memory("megabytes")


if __name__ == "__main__":
    tool, folder, *sources = sys.argv[1:]
    for source in sources:  # the figures of the last count: a short take before it gets all imports done
        bench = Bench(Path(source), Path(folder))
        {"Mocap Studio": in_mocap_studio, "Blender": in_blender, "pybvh": in_pybvh}[tool](bench)
    (bench.folder / "figures.json").write_text(json.dumps(bench.figures))
