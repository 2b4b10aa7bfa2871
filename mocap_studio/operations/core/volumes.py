"""The flesh and capsules of a take's bodies, from its character's file where it has one."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from mocap_studio.algorithms.motion.actor import Actor, actors_of
from mocap_studio.algorithms.motion.motion import Motion
from mocap_studio.algorithms.retarget.flesh import at_rest, flesh_of
from mocap_studio.algorithms.volume.adult import adult_capsules
from mocap_studio.algorithms.volume.capsules import Capsule, edited
from mocap_studio.algorithms.volume.fitting import fitted_capsules
from mocap_studio.algorithms.volume.skin import Flesh
from mocap_studio.errors import MocapError
from mocap_studio.formats.meshes.reading import model_of
from mocap_studio.model.mesh import Model
from mocap_studio.model.pose import spread_frames
from mocap_studio.model.take import Take

_SAMPLED_FRAMES, _MOST_REMEMBERED = 48, 32


class Volume(NamedTuple):
    capsules: tuple[Capsule, ...]
    flesh: Flesh | None = None
    """None for a bare skeleton, whose capsules are only an adult's."""


_fitted: dict[Hashable, Volume | None] = {}


def volume_of(take: Take, actor: Actor) -> Volume:
    """Of an actor that has a body."""
    if (found := _worn(take, actor)) is None:
        found = Volume(adult_capsules(Motion.on_frames(take, actor, spread_frames(take, _SAMPLED_FRAMES))))
    return found._replace(capsules=edited(found.capsules, take.shape.edits))


def flesh_on(take: Take, actor: Actor) -> Flesh | None:
    return found.flesh if (found := _worn(take, actor)) else None


def _worn(take: Take, actor: Actor) -> Volume | None:
    """A character whose file is gone counts as a bare skeleton."""
    with suppress(MocapError):
        return _of_character(take, actor, model_of(take.media.character)) if take.media.character else None
    return None


def mesh_names(take: Take) -> tuple[str, ...]:
    """Of those that its character wears."""
    worn = model_of(take.media.character).worn if take.media.character else ()
    return tuple(dict.fromkeys(mesh.name for mesh in worn))


def meshes_left_out(take: Take) -> tuple[str, ...]:
    """By their own names, or because they hang on joints that are left out."""
    actors = [actor for actor in actors_of(take) if actor.body]

    def is_flesh(name: str) -> bool:
        model = model_of(take.media.character)
        alone = replace(model, meshes=tuple(mesh for mesh in model.worn if mesh.name == name))
        return any(flesh_of(alone, take, actor) for actor in actors)

    return tuple(name for name in mesh_names(take) if not is_flesh(name))


def _of_character(take: Take, actor: Actor, model: Model) -> Volume | None:
    bones = tuple((bone.name, bone.offset, bone.pre_rotation, bone.post_rotation) for bone in actor.bones)
    key = (model, bones, actor.body, take.space, take.shape.left_out, take.shape.kept)
    if key not in _fitted:
        if len(_fitted) >= _MOST_REMEMBERED:
            _fitted.clear()
        flesh = flesh_of(model, take, actor)
        _fitted[key] = Volume(fitted_capsules(at_rest(take, actor), flesh), flesh) if flesh else None
    return _fitted[key]
