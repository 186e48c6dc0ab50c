"""Panels drawn by vispy, off screen and on a worker thread.

An OpenGL widget would send the whole window through OpenGL, which is slow without a graphics card
and black without a context.
"""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QImage, QOffscreenSurface, QOpenGLContext
from PySide6.QtOpenGL import QOpenGLFramebufferObject, QOpenGLFramebufferObjectFormat

from shapescope.core.arrays import FloatArray
from shapescope.core.media.mesh.render.clay import FALLOFF, matcap
from shapescope.core.media.mesh.render.normals import first_equal_rows
from shapescope.core.present.scenes.mesh_scenes import Body, Panel

_VERTEX = """
attribute vec3 position;
attribute vec3 direction;
attribute vec3 paint;
uniform mat3 camera;
uniform vec2 scale;
uniform vec3 falloff;
uniform float lift;
varying vec3 normal;
varying vec3 colour;
void main() {
    vec3 seen = camera * position;
    normal = camera * direction;
    colour = paint * (1.0 + dot(seen, falloff));
    gl_Position = vec4(seen.xy * scale, -0.5 * (seen.z + lift), 1.0);
}
"""
_FRAGMENT = """
uniform sampler2D matcap;
uniform float opacity;
varying vec3 normal;
varying vec3 colour;
void main() {
    vec4 light = texture2D(matcap, 0.5 + (gl_FrontFacing ? 0.5 : -0.5) * normalize(normal).xy);
    gl_FragColor = vec4(min(light.rgb * colour + light.a, 1.0), 1.0) * opacity;
}
"""
_CORNER = np.dtype([(name, np.float32, 3) for name in ("position", "direction", "paint")])


def make_context(surface: QOffscreenSurface) -> QOpenGLContext | None:
    """A context that is current on the calling thread, if this machine has desktop OpenGL 2."""
    context = QOpenGLContext()
    usable = context.create() and not context.isOpenGLES() and context.format().majorVersion() >= 2
    return context if usable and context.makeCurrent(surface) else None


class GlRenderer:
    """It belongs to the thread on which its `context` is current."""

    def __init__(self, context: QOpenGLContext) -> None:
        from vispy import gloo

        self._gloo = gloo
        self._canvas = gloo.context.FakeCanvas()
        self._program = gloo.Program(_VERTEX, _FRAGMENT)
        self._program["matcap"] = gloo.Texture2D(matcap(), interpolation="nearest")
        self._program["falloff"] = FALLOFF
        self._slots: list[tuple[Body | None, gloo.VertexBuffer, gloo.IndexBuffer]] = []
        self._target: QOpenGLFramebufferObject | None = None
        self._context = context  # last, so that it outlives what was made in it

    def render(
        self,
        panels: Sequence[Panel],
        areas: Sequence[QRect],
        size: QSize,
        camera: FloatArray,
        zoom: float,
    ) -> QImage:
        self._gloo.context.set_current_canvas(self._canvas)
        state = self._canvas.context
        state.set_state(depth_test=True, cull_face=False, depth_mask=True)
        state.set_blend_func("one", "one_minus_src_alpha")
        state.flush_commands()  # vispy binds its own target here, so ours comes after
        if self._target is None or self._target.size() != size:
            layout = QOpenGLFramebufferObjectFormat()
            layout.setSamples(4)
            layout.setAttachment(QOpenGLFramebufferObject.Attachment.Depth)
            self._target = QOpenGLFramebufferObject(size, layout)
        if not (self._context.isValid() and self._target.isValid() and self._target.bind()):
            raise RuntimeError("the context is lost, or gives no frame buffer")
        state.clear(color=(0, 0, 0, 0), depth=True)
        self._program["camera"] = camera.T
        placed = [(body, area) for panel, area in zip(panels, areas) for body in panel.bodies]
        placed.sort(key=lambda each: each[0].opacity < 1)
        for slot, (body, area) in enumerate(placed):
            state.set_state(blend=body.opacity < 1, depth_mask=body.opacity == 1)
            sides = np.maximum([area.width(), area.height()], 1)
            state.set_viewport(area.left(), size.height() - area.top() - area.height(), *sides)
            corners, faces = self._upload(slot, body)
            self._program["scale"] = zoom * sides.min() / sides
            self._program.bind(corners)
            self._program["opacity"] = body.opacity
            self._program["lift"] = body.lift
            self._program.draw("triangles", faces)
        state.flush_commands()
        frame = self._target.toImage()
        if frame.isNull():
            raise RuntimeError("the frame could not be read back")
        return frame

    def _upload(self, slot: int, body: Body) -> tuple[object, object]:
        if slot == len(self._slots):
            self._slots.append((None, self._gloo.VertexBuffer(), self._gloo.IndexBuffer()))
        held, corners, faces = self._slots[slot]
        if held is not body:
            numbers = body.faces.ravel()
            columns = [body.vertices[numbers], body.normals.reshape(-1, 3), body.colours[numbers]]
            rows = np.hstack(columns, dtype=np.float32)
            # Equal corners are sent once, which spares most of the vertex shader's work.
            firsts = first_equal_rows(rows)
            is_first = firsts == np.arange(len(rows))
            corners.set_data(rows[is_first].view(_CORNER).ravel())
            faces.set_data((is_first.cumsum() - 1)[firsts].astype(np.uint32))
            self._slots[slot] = body, corners, faces
        return corners, faces
