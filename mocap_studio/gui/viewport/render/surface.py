"""An OpenGL context of the viewport's own.

It draws off screen, and the picture is shown as an image. So the window never depends on OpenGL, is not composited
through it (which is slow in software), and docks can move without losing the context.
"""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QImage, QOffscreenSurface, QOpenGLContext, QSurfaceFormat

from mocap_studio.gui.viewport.camera.camera import Camera
from mocap_studio.gui.viewport.scene.scene import Scene

if TYPE_CHECKING:
    from mocap_studio.gui.viewport.render.renderer import Renderer

VERSION = (3, 3)


def prepare_opengl() -> None:
    """Call before anything imports `OpenGL.GL`: PyOpenGL's checks would double the number of calls."""
    with suppress(ImportError):
        import OpenGL

        OpenGL.ERROR_CHECKING = OpenGL.ERROR_LOGGING = False


class Surface(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.problem = ""
        """Why there is no OpenGL picture."""
        self._context = QOpenGLContext(self)
        self._target = QOffscreenSurface(None, self)
        self._renderer: Renderer | None = None

    def picture(self, scene: Scene, camera: Camera, pixel_ratio: float) -> QImage | None:
        """Valid until the next call. None if OpenGL cannot draw it."""
        if self.problem:
            return None
        try:
            if self._renderer is None or not self._context.makeCurrent(self._target):
                self._renderer = self._start()
            return self._renderer.draw(scene, camera, pixel_ratio)
        except Exception as error:  # Drivers and PyOpenGL's loader fail in many ways, and none may stop the work.
            self.problem = str(error).strip().split("\n")[0] or type(error).__name__
            return None

    def _start(self) -> Renderer:
        wanted = QSurfaceFormat()
        wanted.setVersion(*VERSION)
        wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
        wanted.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
        self._context.setFormat(wanted)
        if not self._context.create():
            raise RuntimeError("this display offers no OpenGL")
        given = self._context.format()
        if (given.majorVersion(), given.minorVersion()) < VERSION:
            raise RuntimeError(f"the graphics driver offers only {given.majorVersion()}.{given.minorVersion()}")
        self._target.setFormat(given)
        self._target.create()
        if not self._context.makeCurrent(self._target):
            raise RuntimeError("the graphics driver refused to draw")
        prepare_opengl()
        try:
            from mocap_studio.gui.viewport.render.renderer import Renderer
        except (ImportError, AttributeError, OSError) as error:
            raise RuntimeError(f"PyOpenGL could not load the OpenGL library ({error})") from error
        return Renderer()
