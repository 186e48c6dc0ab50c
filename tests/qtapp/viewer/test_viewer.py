import pytest
from PySide6.QtCore import QRect, QSize
from PySide6.QtOpenGL import QOpenGLFramebufferObject

from shapescope.core.media.mesh.render.pictures import orbit_camera
from shapescope.core.present.scenes.mesh_scenes import scene
from shapescope.qtapp.viewer import frames, opengl


def break_shader(monkeypatch):
    monkeypatch.setattr(opengl, "_FRAGMENT", opengl._FRAGMENT + "not a shader")


def break_frame_buffer(monkeypatch):
    monkeypatch.setattr(QOpenGLFramebufferObject, "bind", lambda self: False)


@pytest.mark.parametrize(("fault", "good_frames"), [(break_shader, 0), (break_frame_buffer, 1)])
def test_software_takes_over_when_opengl_fails(
    new_window, built, qtbot, monkeypatch, fault, good_frames
):
    source = new_window().inspector.viewer.frames
    panels = scene(built.collection, None, [0])
    request = (panels, [QRect(0, 0, 80, 80)], QSize(80, 80), orbit_camera(), 1.0)

    def frame():
        with qtbot.waitSignal(source.drawn, timeout=60_000) as drawn:
            source.request(request)
        return drawn.args[0]

    for _ in range(good_frames):
        frame()
        assert source.uses_opengl
    fault(monkeypatch)
    assert frame() == frame() == frames.render_in_software(*request)
    assert not source.uses_opengl
