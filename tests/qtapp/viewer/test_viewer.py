import numpy as np
import pytest
from driving import drag, pause, until
from PySide6.QtCore import QPoint, QPointF, QRect, QSize, Qt
from PySide6.QtOpenGL import QOpenGLFramebufferObject
from PySide6.QtTest import QTest

from shapescope.core.media.mesh.render.pictures import orbit_camera
from shapescope.core.present.scenes.mesh_scenes import scene
from shapescope.qtapp.viewer import frames, opengl
from shapescope.qtapp.viewer.brush_viewer import BrushViewer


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


@pytest.fixture
def viewer(window, built, qtbot):
    viewer = BrushViewer(window.bench.tasks, "piece frames")
    qtbot.addWidget(viewer)
    viewer.resize(216, 240)
    viewer.show()
    viewer.show_panels(scene(built.collection, None, [0]))
    until(lambda: not viewer.frame.isNull())
    return viewer


def values(image):
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4).astype(int)


def test_opengl_and_software_show_the_same_clay_and_shadow(window, viewer, qtbot):
    request = (viewer.panels, [QRect(0, 0, 300, 300)], QSize(300, 300), orbit_camera(), 1.0)
    until(lambda: not window.bench.tasks.running("piece frames"))
    with qtbot.waitSignal(viewer.frames.drawn, timeout=60_000) as drawn:
        viewer.frames.request(request)
    assert viewer.frames.uses_opengl
    ours, software = drawn.args[0], frames.render_in_software(*request)
    errors = np.abs(values(ours) - values(software)).max(axis=2)
    alphas = values(software)[..., 3]
    assert np.median(errors[alphas == 255]) <= 2
    assert np.median(errors[(alphas > 8) & (alphas < 60)]) <= 2


def test_the_shadow_is_no_part_of_the_mesh(viewer):
    alphas = values(viewer.frame)[..., 3]
    for is_mesh, where in ((True, alphas == 255), (False, (alphas > 8) & (alphas < 60))):
        y, x = np.argwhere(where)[0]
        assert viewer.shows_mesh_at(QPointF(x, y)) == is_mesh


def test_a_double_click_glides_home_the_shorter_way(viewer):
    home = viewer.azimuth
    drag(viewer, QPoint(10, 100), QPoint(510, 100))
    assert viewer.azimuth == pytest.approx(home - 300)
    ends = []
    viewer.turned.connect(lambda: ends.append(viewer.azimuth))
    QTest.mouseDClick(viewer, Qt.MouseButton.LeftButton)
    assert viewer.azimuth != pytest.approx(home)
    pause(50)
    assert home <= viewer.azimuth <= home + 60.1
    until(lambda: viewer.azimuth == pytest.approx(home))
    assert ends[-1] == pytest.approx(home)
