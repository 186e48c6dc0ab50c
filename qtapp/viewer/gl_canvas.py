"""Panels drawn by OpenGL, all on one vispy canvas."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRect
from PySide6.QtGui import QOpenGLContext
from PySide6.QtWidgets import QWidget

from shapescope.core.arrays import FloatArray
from shapescope.core.operations.scenes import Panel

from ..theme import colour

_VERTEX = """
attribute vec3 position;
uniform mat3 camera;
uniform vec2 scale;
varying vec3 seen;
void main() {
    seen = camera * position;
    gl_Position = vec4(seen.xy * scale, -0.5 * seen.z, 1.0);
}
"""
# Normals from screen derivatives always face the viewer, whichever way a face is wound.
_FRAGMENT = """
uniform vec3 colour;
varying vec3 seen;
void main() {
    vec3 normal = normalize(cross(dFdx(seen), dFdy(seen)));
    float light = 0.3 + 0.22 * normal.z + 0.68 * max(dot(normal, vec3(-0.45, 0.6, 0.66)), 0.0);
    gl_FragColor = vec4(light * colour, 1.0);
}
"""


def has_opengl() -> bool:
    """Without a context, a canvas would turn the whole window black."""
    context = QOpenGLContext()
    return context.create() and not context.isOpenGLES() and context.format().majorVersion() >= 2


class GlCanvas:
    def __init__(self) -> None:
        from vispy import app, gloo

        self._gloo = gloo
        self._canvas = app.Canvas(app="pyside6", config={"samples": 4, "depth_size": 24})
        self._canvas.events.draw.connect(self._paint)
        self.widget: QWidget = self._canvas.native
        self._program = gloo.Program(_VERTEX, _FRAGMENT)
        self._panels: Sequence[Panel] = ()
        self._buffers: list[tuple[gloo.VertexBuffer, gloo.IndexBuffer]] = []
        self._areas: Sequence[QRect] = ()
        self._camera: FloatArray = np.eye(3)
        self._zoom = 1.0

    def draw(
        self, panels: Sequence[Panel], areas: Sequence[QRect], camera: FloatArray, zoom: float
    ) -> None:
        if panels is not self._panels:
            for place, body in enumerate(body for panel in panels for body in panel.bodies):
                vertices, faces = (
                    np.ascontiguousarray(body.vertices, np.float32),
                    body.faces.astype(np.uint32),
                )
                if place == len(self._buffers):
                    self._buffers.append(
                        (self._gloo.VertexBuffer(vertices), self._gloo.IndexBuffer(faces))
                    )
                else:
                    self._buffers[place][0].set_data(vertices)
                    self._buffers[place][1].set_data(faces)
        self._panels, self._areas, self._camera, self._zoom = panels, areas, camera, zoom
        self._canvas.update()

    def _paint(self, event: object) -> None:
        context, ratio = self._canvas.context, self.widget.devicePixelRatio()
        context.set_state(depth_test=True, blend=False, cull_face=False)
        context.clear(color=colour("paper").name(), depth=True)
        buffers = iter(self._buffers)
        self._program["camera"] = self._camera.T
        for panel, area in zip(self._panels, self._areas):
            place = area.left(), self.widget.height() - area.bottom(), area.width(), area.height()
            context.set_viewport(*(max(0, round(ratio * value)) for value in place))
            sides = np.maximum(place[2:], 1)
            self._program["scale"] = self._zoom * sides.min() / sides
            for body, (vertices, faces) in zip(panel.bodies, buffers):
                self._program["position"], self._program["colour"] = vertices, body.colour
                self._program.draw("triangles", faces)
