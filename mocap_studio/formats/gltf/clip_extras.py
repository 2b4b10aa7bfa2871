"""What we note on an animation. glTF has no animated properties, so a game's curves are here too."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from mocap_studio.formats.base import Output
from mocap_studio.formats.game_notes import game_curves, note_of, noted
from mocap_studio.formats.gltf.items import Item, printable
from mocap_studio.formats.rigs import weights
from mocap_studio.model.channels import VALUE
from mocap_studio.model.skeleton import Channel
from mocap_studio.model.take import Take


def extras_of(take: Take, output: Output) -> dict[str, Any]:
    names = game_curves(take)
    curves = {printable(name): row.round(6).tolist() for name, row in zip(names, weights(take, output, names))}
    ours = {"rate": take.timebase.rate.as_integer_ratio(), "clip": note_of(take, curves), "curves": curves}
    return {key: value for key, value in ours.items() if value}


def with_extras(take: Take, ours: Item, warn: Callable[[str], None]) -> Take:
    """A curve spans the whole animation, at whatever rate that is read."""
    listed, curves = ours.child("curves"), dict(take.curves)
    for name in listed.values:
        samples = listed.numbers(name, (0,) * max(len(listed.get(name, list)), 1))
        frames = np.linspace(0, len(samples) - 1, take.frames)
        curves[Channel(printable(name) or "Curve", VALUE)] = np.interp(frames, np.arange(len(samples)), samples)
    take = replace(take, curves=curves)
    return noted(take, ours.values["clip"], warn) if "clip" in ours else take
