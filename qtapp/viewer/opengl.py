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
from shapescope.core.present.scenes.mesh_scenes import Body, Panel

_VERTEX = """
attribute vec3 position;
attribute vec3 paint;
varying vec3 colour;
uniform mat3 camera;
uniform vec2 scale;
uniform float lift;
varying vec3 seen;
void main() {
    seen = camera * position;
    colour = paint;
    gl_Position = vec4(seen.xy * scale, -0.5 * (seen.z + lift), 1.0);
}
"""
# Normals from screen derivatives always face the viewer, whichever way a face is wound.
_FRAGMENT = """
uniform float opacity;
varying vec3 colour;
varying vec3 seen;
void main() {
    vec3 normal = normalize(cross(dFdx(seen), dFdy(seen)));
    float light = 0.3 + 0.22 * normal.z + 0.68 * max(dot(normal, vec3(-0.45, 0.6, 0.66)), 0.0);
    gl_FragColor = vec4(light * colour, 1.0) * opacity;
}
"""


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
        self._slots: list[
            tuple[Body | None, gloo.VertexBuffer, gloo.VertexBuffer, gloo.IndexBuffer]
        ] = []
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
            state.set_viewport(area.left(), size.height() - area.bottom(), *sides)
            vertices, colours, faces = self._upload(slot, body)
            self._program["scale"] = zoom * sides.min() / sides
            self._program["position"], self._program["paint"] = vertices, colours
            self._program["opacity"] = body.opacity
            self._program["lift"] = body.lift
            self._program.draw("triangles", faces)
        state.flush_commands()
        frame = self._target.toImage()
        if frame.isNull():
            raise RuntimeError("the frame could not be read back")
        return frame

    def _upload(self, slot: int, body: Body) -> tuple[object, object, object]:
        if slot == len(self._slots):
            gloo = self._gloo
            self._slots.append((None, gloo.VertexBuffer(), gloo.VertexBuffer(), gloo.IndexBuffer()))
        held, vertices, colours, faces = self._slots[slot]
        if held is not body:
            vertices.set_data(np.ascontiguousarray(body.vertices, np.float32))
            colours.set_data(np.ascontiguousarray(body.colours))
            faces.set_data(body.faces.astype(np.uint32))
            self._slots[slot] = body, vertices, colours, faces
        return vertices, colours, faces
