"""Fetches the character and the set that a take names, and poses them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from mocap_studio.algorithms.retarget.skin_binding import SkinBinding, fit
from mocap_studio.errors import MocapError
from mocap_studio.gui.core.jobs import JobQueue
from mocap_studio.gui.viewport.scene.skinned_mesh import Posed, SkinnedMesh, load_skinned_mesh, undressed
from mocap_studio.maths import Array
from mocap_studio.model.take import Take

_File = tuple[str, bool]
"""Its path, and whether it is wanted as a set."""


class CharacterCache:
    def __init__(self, queue: JobQueue | None, arrived: Callable[[], None], warn: Callable[[str], None]) -> None:
        """With a queue, meshes are left out until it has read them. Each warning is given once."""
        self._queue, self._arrived, self._warn = queue, arrived, warn
        self._skinned_meshes: dict[_File, SkinnedMesh] = {}
        self._asked: set[_File] = set()
        self._fitted: tuple[object, SkinBinding | None] = (None, None)
        self._media: tuple[str, tuple[str, ...]] | None = None
        self.problems: list[str] = []

    def look_again(self) -> None:
        """For files that have changed or come back."""
        self._media = None

    def character_mesh(self, take: Take) -> SkinnedMesh | None:
        self._follow(take)
        return self._skinned_mesh((take.media.character, False)) if take.media.character else None

    def character(self, take: Take, frame: int, without: tuple[str, ...] = ()) -> tuple[Posed, Array] | None:
        """And a mask of the joints that it covers. without: the names of meshes."""
        if not (skinned_mesh := self.character_mesh(take)):
            return None
        if self._fitted[0] != (key := (skinned_mesh, take.skeleton, take.space)):
            self._fitted = key, fit(skinned_mesh.model, take)
        if fitted := self._fitted[1]:
            return Posed(undressed(skinned_mesh, without), fitted.matrices(take, frame)), fitted.covered
        name = Path(take.media.character).name
        cause = (
            "has other joints than this take. Retarget the take to it"
            if skinned_mesh.pieces
            else "has no mesh on joints"
        )
        self._report(f"The character is not shown: {name} {cause}.")
        return None

    def scenery(self, take: Take) -> list[Posed]:
        self._follow(take)
        skinned_meshes = filter(None, (self._skinned_mesh((path, True)) for path in take.media.scenery))
        return [Posed(skinned_mesh, np.eye(4)[None, :3], is_set=True) for skinned_mesh in skinned_meshes]

    def _follow(self, take: Take) -> None:
        if self._media != (named := (take.media.character, take.media.scenery)):
            self._media, self._asked = named, set()
            self._skinned_meshes = {
                file: o for file, o in self._skinned_meshes.items() if file[0] in (named[0], *named[1])
            }

    def _skinned_mesh(self, file: _File) -> SkinnedMesh | None:
        if file not in self._asked:
            self._asked.add(file)
            if self._queue:
                self._queue.submit(
                    "", lambda _: load_skinned_mesh(*file), partial(self._keep, file), partial(self._fail, file)
                )
            else:
                try:
                    self._keep(file, load_skinned_mesh(*file))
                except MocapError as error:
                    self._fail(file, str(error))
        return self._skinned_meshes.get(file)

    def _keep(self, file: _File, skinned_mesh: SkinnedMesh) -> None:
        self._skinned_meshes[file] = skinned_mesh
        self._arrived()

    def _fail(self, file: _File, problem: str) -> None:
        self._report(f"The {'set' if file[1] else 'character'} is not shown. {problem}")
        if self._skinned_meshes.pop(file, None):
            self._arrived()

    def _report(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)
            self._warn(problem)
