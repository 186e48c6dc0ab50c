"""The query, large: a mesh on a turntable, the pad, or else a picture or words."""

from functools import partial

from PySide6.QtCore import QElapsedTimer, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QFrame

from shapescope.core.media.mesh.render.cutting import coarse
from shapescope.core.media.mesh.render.pictures import orbit_camera
from shapescope.core.model.collection import Collection
from shapescope.core.model.queries.query import Query
from shapescope.core.model.talk import Camera
from shapescope.core.present.scenes.mesh_scenes import AMBER, MAX_SHOWN_FACES, Body, Panel
from shapescope.core.present.scenes.query_views import query_caption, query_face, query_pose
from shapescope.core.present.tokens import GAP

from ..model.pictures import to_shown
from ..model.retrieval.query_changes import QueryChanges, is_same_example
from ..model.tasks import Tasks
from ..model.workbench import Workbench
from ..retrieve.pad import Pad
from ..viewer.viewer import Viewer
from ..widgets.change_slider import ChangeSlider
from ..widgets.controls import WrappedName, column, label, styled
from ..widgets.items.portrait import Portrait

_DEGREES_A_SECOND = 30


def _body(collection: Collection, query: Query) -> Body:
    mesh = query.content(collection)
    return Body(*coarse(query_pose(query, collection, mesh), mesh.faces, MAX_SHOWN_FACES), AMBER)


class Turntable(Viewer):
    """It turns by itself until it is dragged, unless it `is_held`."""

    def __init__(self, tasks: Tasks) -> None:
        super().__init__(tasks, slot="turntable")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._clock = QTimer(self, interval=33)
        self._since = QElapsedTimer()
        self._clock.timeout.connect(self._tick)
        self.is_held = False

    def _tick(self) -> None:
        seconds = self._since.restart() / 1000
        if not self.is_held:
            self.turn(_DEGREES_A_SECOND * seconds, 0)

    def start(self) -> None:
        self._since.start()
        self._clock.start()

    def stop(self) -> None:
        self._clock.stop()

    @property
    def is_turning(self) -> bool:
        return self._clock.isActive()

    def showEvent(self, event: QShowEvent) -> None:
        self.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self.stop()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.stop()
        super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.glide_home()
        self.start()


class QueryPanel(QFrame):
    """`posed` gives the query's body, or None, and the camera for the results' pictures."""

    posed = Signal(object, object)

    def __init__(self, bench: Workbench, changes: QueryChanges) -> None:
        super().__init__()
        self._bench = bench
        self.turntable = Turntable(bench.tasks)
        self._portrait = Portrait()
        self._words = label(role="title", wrap=True)
        self.name, self._kind = WrappedName(), WrappedName(role="muted")
        self._example: Query | None = None
        self._aimed: tuple[Query | None, Camera | None] = None, None
        self.slider = ChangeSlider(changes)
        for control in (self.slider.kind, self.slider.strength):
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the stage keeps the keys
        for text in (self._words, self.name, self._kind):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.pad = Pad(bench)
        self.pad.toggled.connect(self._follow_pad)
        faces = (self.turntable, 1), (self._portrait, 1), (self._words, 1), (self.pad, 1)
        styled(self, "card").setLayout(
            column(*faces, self.name, self._kind, self.slider, margin=2 * GAP)
        )
        self.turntable.turned.connect(self.send_pose)
        bench.document.changed.connect(self._forget)

    def _forget(self) -> None:
        self._example = None

    def aim(self, query: Query, camera: Camera | None) -> None:
        """Show the query afresh when it comes, and hold it still before any `camera`."""
        self._forget()
        self._aimed = query.example, camera

    @property
    def camera(self) -> Camera | None:
        """The camera, if the user has stopped the turntable."""
        table = self.turntable
        return table.camera if table.isVisible() and not table.is_turning else None

    def _follow_pad(self) -> None:
        self._forget()
        if self.isVisible() and (query := self._bench.selection.query):
            self.show_query(query)

    def show_query(self, query: Query) -> None:
        study, example = self._bench.study, query.example
        collection, is_words = study.collection, bool(query.text and not query.source)
        self.name.setText("" if is_words else query.heading(collection))
        self._kind.setText(query_caption(study, query))
        if self.pad.is_open and not self.pad.is_showing(query):
            self.name.setText("")
            self._kind.setText("")
        if example == self._example:
            return
        self.slider.setVisible(not self.pad.is_open)
        if self.pad.is_open:
            self._show_pad(example)
            return
        is_new = not (is_same_example(self._example, example) and self.turntable.panels)
        self._example = example
        is_3d = self._bench.shows_meshes
        turns = is_3d and (query.row(collection) is not None or bool(query.source))
        self.turntable.setVisible(turns)
        self._words.setVisible(is_words)
        self._portrait.setVisible(not turns and not is_words)
        self._words.setText(query.name(collection))
        if is_new:
            self.turntable.say("")
            self.turntable.reset()
        compute = partial(self._bench.compute, "query_panel", lane="scene")
        if turns:
            done = partial(self._turn, query, is_new)
            compute(lambda _: _body(collection, query), done, self.turntable.say)
        elif is_words and is_3d:
            self.send_pose()
        else:
            pixels = round(self.width() * self.devicePixelRatio())
            compute(lambda _: to_shown(query_face(study, query, pixels)), self._portrait.show_face)
            self.send_pose()

    def _show_pad(self, example: Query) -> None:
        for face in (self.turntable, self._portrait, self._words):
            face.hide()
        if self._example is None:
            self._bench.tasks.cancel("query_panel")
            self.turntable.say("")
            self.turntable.reset()
            self.send_pose()
        self._example = example

    def _turn(self, query: Query, is_new: bool, body: Body) -> None:
        """Put the mesh on the turntable. A changed one stands still, so that its change shows."""
        self.turntable.show_panels([Panel("", (body,))])
        if is_new or (query.is_live and self.turntable.is_turning):
            self.turntable.reset()
        if query.is_live:
            self.turntable.stop()
        elif is_new:
            self.turntable.start()
        example, camera = self._aimed
        if is_new and camera and example == query.example:
            self.turntable.stop()
            self.turntable.aim(camera)
        if is_new:
            self.send_pose()

    def send_pose(self) -> None:
        if self._bench.shows_meshes:
            bodies = [body for panel in self.turntable.panels for body in panel.bodies]
            camera = orbit_camera(self.turntable.azimuth, self.turntable.elevation)
            self.posed.emit(next(iter(bodies), None), camera)
