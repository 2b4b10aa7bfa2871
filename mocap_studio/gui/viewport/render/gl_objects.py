"""Thin wrappers of OpenGL's objects. They live as long as their context."""

from __future__ import annotations

from ctypes import c_void_p

import numpy as np
from OpenGL import GL

# The wrapped form asks GLX or EGL for the context, and fails where Qt chose the other one.
from OpenGL.raw.GL.VERSION.GL_2_0 import glVertexAttribPointer

from mocap_studio.installation import RESOURCES
from mocap_studio.maths import Array

_FLOAT_BYTES = 4


def program(*parts: str, defined: str = "PLAIN") -> int:
    """Each file holds both stages, and follows `common.glsl`."""
    folder = RESOURCES / "shaders"
    source = "".join((folder / f"{part}.glsl").read_text(encoding="utf-8") for part in ("common", *parts))
    name = parts[-1]
    made = GL.glCreateProgram()
    for stage, kind in (("VERTEX", GL.GL_VERTEX_SHADER), ("FRAGMENT", GL.GL_FRAGMENT_SHADER)):
        shader = GL.glCreateShader(kind)
        GL.glShaderSource(shader, f"#version 330 core\n#define {stage}\n#define {defined}\n{source}")
        GL.glCompileShader(shader)
        if not GL.glGetShaderiv(shader, GL.GL_COMPILE_STATUS):
            raise RuntimeError(f"the {name} shader did not compile: {GL.glGetShaderInfoLog(shader).decode()}")
        GL.glAttachShader(made, shader)
    GL.glLinkProgram(made)
    if not GL.glGetProgramiv(made, GL.GL_LINK_STATUS):
        raise RuntimeError(f"the {name} shader did not link: {GL.glGetProgramInfoLog(made).decode()}")
    return int(made)


def upload(target: int, values: Array) -> None:
    """Into the buffer that is bound."""
    packed = np.ascontiguousarray(values, np.float32)
    GL.glBufferData(target, packed.nbytes, packed, GL.GL_STREAM_DRAW)


def attach(sizes: tuple[int, ...], first: int, divisor: int) -> int:
    """A new buffer, left bound, for the shader's inputs from `first` on."""
    buffer = GL.glGenBuffers(1)
    GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffer)
    for index, size in enumerate(sizes):
        offset = c_void_p(sum(sizes[:index]) * _FLOAT_BYTES)
        GL.glEnableVertexAttribArray(first + index)
        glVertexAttribPointer(first + index, size, GL.GL_FLOAT, False, sum(sizes) * _FLOAT_BYTES, offset)
        GL.glVertexAttribDivisor(first + index, divisor)
    return int(buffer)


class Batch:
    """One mesh, drawn once for each row of a table. Sizes are the floats in each of the shader's inputs."""

    def __init__(
        self, shader: int, mesh: Array, vertex_sizes: tuple[int, ...], row_sizes: tuple[int, ...] = ()
    ) -> None:
        self._shader, self._count, self._layout = shader, len(mesh), GL.glGenVertexArrays(1)
        GL.glBindVertexArray(self._layout)
        attach(vertex_sizes, 0, divisor=0)
        upload(GL.GL_ARRAY_BUFFER, mesh)
        self._rows = attach(row_sizes, len(vertex_sizes), divisor=1)

    def draw(self, rows: Array | None = None) -> None:
        if rows is not None:
            if not len(rows):
                return
            GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._rows)
            upload(GL.GL_ARRAY_BUFFER, rows)
        GL.glUseProgram(self._shader)
        GL.glBindVertexArray(self._layout)
        GL.glDrawArraysInstanced(GL.GL_TRIANGLES, 0, self._count, 1 if rows is None else len(rows))


class Target:
    """Something to draw into."""

    def __init__(self, with_depth: bool) -> None:
        self._buffer, self._texture = GL.glGenFramebuffers(1), GL.glGenTextures(1)
        self._depth = GL.glGenRenderbuffers(1) if with_depth else None
        self.size = (0, 0)

    def use(self, width: int, height: int) -> None:
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._buffer)
        if (width, height) != self.size:
            self._allocate(width, height)

    def offer_to_shaders(self) -> None:
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._texture)

    def _allocate(self, width: int, height: int) -> None:
        self.size, flat, frame = (width, height), GL.GL_TEXTURE_2D, GL.GL_FRAMEBUFFER
        GL.glBindTexture(flat, self._texture)
        GL.glTexImage2D(flat, 0, GL.GL_RGBA8, width, height, 0, GL.GL_BGRA, GL.GL_UNSIGNED_BYTE, None)
        GL.glTexParameteri(flat, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
        for direction in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T):
            GL.glTexParameteri(flat, direction, GL.GL_CLAMP_TO_EDGE)
        GL.glFramebufferTexture2D(frame, GL.GL_COLOR_ATTACHMENT0, flat, self._texture, 0)
        if self._depth is not None:
            GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, self._depth)
            GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, GL.GL_DEPTH_COMPONENT24, width, height)
            GL.glFramebufferRenderbuffer(frame, GL.GL_DEPTH_ATTACHMENT, GL.GL_RENDERBUFFER, self._depth)
        if GL.glCheckFramebufferStatus(frame) != GL.GL_FRAMEBUFFER_COMPLETE:
            raise RuntimeError(f"the graphics driver has no room for a picture of {width} by {height} pixels")
