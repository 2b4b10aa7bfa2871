"""Draws characters and sets with OpenGL. Vertices go to the card once, and only matrices on each frame."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from OpenGL import GL

from mocap_studio.gui.viewport.render.gl_objects import attach, program, upload
from mocap_studio.gui.viewport.scene.colouring import rgba
from mocap_studio.gui.viewport.scene.skinned_mesh import SUNK_CM, MeshPart, Posed
from mocap_studio.model.mesh import MAX_INFLUENCES

_SLOTS_A_ROW = 256
"""As in skin.glsl."""


class _Uploaded:
    def __init__(self, piece: MeshPart) -> None:
        mesh, self._layout, self._count = piece.mesh, GL.glGenVertexArrays(1), piece.mesh.triangles.size
        GL.glBindVertexArray(self._layout)
        self._buffers = [attach((3, 3, 2, 3, 4, 4, 4, 4), 0, divisor=0), GL.glGenBuffers(1)]
        skin = (np.pad(v, ((0, 0), (0, MAX_INFLUENCES - v.shape[1]))) for v in (mesh.slots, mesh.weights))
        upload(GL.GL_ARRAY_BUFFER, np.hstack([mesh.positions, mesh.normals, mesh.uvs, mesh.colours, *skin], dtype="f"))
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self._buffers[1])
        corners = np.ascontiguousarray(mesh.triangles, np.uint32)
        GL.glBufferData(GL.GL_ELEMENT_ARRAY_BUFFER, corners.nbytes, corners, GL.GL_STATIC_DRAW)
        self._image, flat = GL.glGenTextures(1), GL.GL_TEXTURE_2D
        if piece.pixels is not None:
            GL.glBindTexture(flat, self._image)
            height, width, _ = piece.pixels.shape
            GL.glTexImage2D(flat, 0, GL.GL_RGBA8, width, height, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, piece.pixels)
            GL.glTexParameteri(flat, GL.GL_TEXTURE_MIN_FILTER, GL.GL_NEAREST_MIPMAP_NEAREST)
            GL.glTexParameteri(flat, GL.GL_TEXTURE_MAG_FILTER, GL.GL_LINEAR)
            GL.glGenerateMipmap(flat)

    def draw(self) -> None:
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._image)
        GL.glBindVertexArray(self._layout)
        GL.glDrawElements(GL.GL_TRIANGLES, self._count, GL.GL_UNSIGNED_INT, None)

    def delete(self) -> None:
        GL.glDeleteBuffers(2, self._buffers)
        GL.glDeleteTextures(1, [self._image])
        GL.glDeleteVertexArrays(1, [self._layout])


class Skins:
    def __init__(self) -> None:
        self._shaders = {False: program("skin"), True: program("skin", defined="TEXTURED")}
        self._matrices = GL.glGenTextures(1)
        self._uploaded: dict[MeshPart, _Uploaded] = {}

    def draw(self, shown: Sequence[Posed]) -> None:
        for piece in self._uploaded.keys() - {piece for posed in shown for piece in posed.skinned_mesh.pieces}:
            self._uploaded.pop(piece).delete()
        for posed in shown:
            self._offer(posed)
            # The near walls of a room must not hide the performer.
            (GL.glEnable if posed.is_set else GL.glDisable)(GL.GL_CULL_FACE)
            for piece in posed.skinned_mesh.pieces:
                if piece not in self._uploaded:
                    self._uploaded[piece] = _Uploaded(piece)
                GL.glUseProgram(shader := self._shaders[piece.pixels is not None])
                GL.glUniform1i(GL.glGetUniformLocation(shader, "matrices"), 1)
                level = -1e30 if posed.is_set else -SUNK_CM
                GL.glUniform4fv(GL.glGetUniformLocation(shader, "sunk"), 1, np.array([*rgba("error")[:3], level], "f"))
                self._uploaded[piece].draw()

    def _offer(self, posed: Posed) -> None:
        """As a texture, which unlike a uniform holds any number of joints."""
        rows, flat = -(-len(posed.matrices) // _SLOTS_A_ROW), GL.GL_TEXTURE_2D
        table = np.zeros((rows * _SLOTS_A_ROW, 3, 4), np.float32)
        table[: len(posed.matrices)] = posed.matrices
        GL.glActiveTexture(GL.GL_TEXTURE1)
        GL.glBindTexture(flat, self._matrices)
        GL.glTexImage2D(flat, 0, GL.GL_RGBA32F, 3 * _SLOTS_A_ROW, rows, 0, GL.GL_RGBA, GL.GL_FLOAT, table)
        GL.glTexParameteri(flat, GL.GL_TEXTURE_MIN_FILTER, GL.GL_NEAREST)
        GL.glActiveTexture(GL.GL_TEXTURE0)
