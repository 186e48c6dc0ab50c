"""Playing a talk, so that the audience never waits.

Each step is first played behind the stage's cover, which loads its models and files, and its
picture is kept. In the talk that picture shows at once, until the live views have caught up.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QPixmap

from shapescope.core.errors import ShapescopeError
from shapescope.core.model.talk import RESULTS, TalkStep

from ..model.retrieval.search import Search
from ..model.talk import Talk
from ..model.workbench import Workbench
from ..stage.stage import SCENES, Stage
from .desk import Desk, playable

KEYS_HINT = "H shows the keys, and Esc leaves."
# Jobs in these lanes draw nothing on the stage. Of the pictures, only those in view count.
_BACKGROUND = {"work", "files", "duplicates", "play", "reading ahead", "pictures"}
_CALM_TICKS = 3  # with no job, since one job may start another
_LEAFING_MILLISECONDS = 250  # a step that is left sooner than this is never made live
_MOST_PIXELS = 2**27  # of all pictures, which is 512 MiB; further steps play live


class Presenter(QObject):
    def __init__(
        self, bench: Workbench, search: Search, talk: Talk, stage: Stage, desk: Desk
    ) -> None:
        super().__init__(stage)
        self._bench = bench
        self._search = search
        self._talk = talk
        self._stage = stage
        self._desk = desk
        self._pictures: dict[tuple[int, TalkStep], QPixmap] = {}
        self._after_rehearsal: Callable[[], None] | None = None
        self._when_settled: Callable[[], None] = self._uncover
        self._calm = 0
        self._watch = QTimer(self, interval=10)
        self._watch.timeout.connect(self._look)
        self._going_live = QTimer(self, singleShot=True, interval=_LEAFING_MILLISECONDS)
        self._going_live.timeout.connect(self._go_live)
        stage.stepped.connect(self.step)
        stage.touched.connect(self._give_way)
        for signal in (stage.resized, stage.cover.outdated, bench.document.changed):
            signal.connect(self._outdate)

    @property
    def is_busy(self) -> bool:
        return self._watch.isActive() or self._going_live.isActive()

    def shown_step(self) -> TalkStep | None:
        self._give_way()
        return self._stage.shown_step() or self._desk.shown_step()

    def start(self, first: int | TalkStep) -> None:
        """Rehearse the talk, and then show the step at that place, or one that is not in it."""
        results = self._stage.results
        wanted, rerank = results.wanted, self._search.rerank

        def begin() -> None:
            self._after_rehearsal = None
            self._stage.is_listening = True
            results.wanted, results.duel = wanted, None
            self._search.rerank = rerank
            if isinstance(first, int):
                self.go(first)
            else:
                self._show(first, "")
                self._settle(self._uncover)

        self._after_rehearsal = begin
        self._stage.is_listening = False
        self._rehearse(0)

    def stop(self) -> None:
        self._after_rehearsal = None
        self._stage.is_listening = True
        self._going_live.stop()
        self._pictures.clear()
        self._uncover()

    def step(self, step: int) -> None:
        self.go(min(max(self._talk.place + step, 0), len(self._talk.steps) - 1))

    def go(self, place: int) -> None:
        self._talk.go(place)
        self._watch.stop()
        if picture := self._pictures.get((place, self._step_at(place))):
            self._stage.cover.show_picture(picture)
            self._going_live.start()
        else:
            self._go_live()
            self._uncover()

    def _go_live(self) -> None:
        self._going_live.stop()
        if self._talk.place >= 0:
            self._play(self._talk.place)
        self._settle(self._uncover)

    def _give_way(self) -> None:
        """The speaker's input goes to the live views, however far they are."""
        if self._stage.is_listening:
            if self._going_live.isActive():
                self._go_live()
            self._uncover()

    def _uncover(self) -> None:
        self._watch.stop()
        self._stage.cover.hide()
        self._stage.results.query_panel.turntable.is_held = False

    def _outdate(self) -> None:
        self._pictures.clear()
        if self._after_rehearsal:
            self._settle(partial(self._rehearse, 0))
        elif self._stage.cover.isVisible():
            self._give_way()

    def _step_at(self, place: int) -> TalkStep:
        """Return the step. Results that name no space get those that are on the stage."""
        step = self._talk.steps[place]
        if step.view != RESULTS or step.spaces:
            return step
        spaces = tuple(filter(None, self._stage.results.wanted))
        return replace(step, spaces=spaces, rerank=self._search.rerank)

    def _play(self, place: int) -> None:
        self._show(self._step_at(place), f"{place + 1} of {len(self._talk.steps)}")

    def _show(self, step: TalkStep, place: str) -> None:
        stage, selection = self._stage, self._bench.selection
        stage.results.query_panel.turntable.is_held = True
        try:
            shown = playable(step, self._bench.study.collection)
            selection.hide(selection.hidden - set(step.spaces))
            if step.view in SCENES:
                stage.show_step(shown)
            else:
                stage.show_guest(self._desk.frame)
                self._desk.show_step(shown, is_staged=True)
        except ShapescopeError as error:
            stage.say(str(error))
        stage.label_step(step.caption, place)

    def _rehearse(self, place: int) -> None:
        if place >= len(self._talk.steps):
            assert self._after_rehearsal
            self._after_rehearsal()
            return
        step = self._step_at(place)

        def keep() -> None:
            picture = self._stage.body.grab()
            if (len(self._pictures) + 1) * picture.width() * picture.height() <= _MOST_PIXELS:
                self._pictures[place, step] = picture
            self._rehearse(place + 1)

        count = len(self._talk.steps)
        self._stage.cover.say(f"Preparing step {place + 1} of {count}…\n\n{KEYS_HINT}")
        self._play(place)
        self._settle(keep)

    def _settle(self, then: Callable[[], None]) -> None:
        """Call `then` once the views have all that they show."""
        self._when_settled, self._calm = then, 0
        self._watch.start()

    def _look(self) -> None:
        bench = self._bench
        is_busy = bench.tasks.busy_lanes - _BACKGROUND or bench.pictures.are_awaited
        self._calm = 0 if is_busy else self._calm + 1
        if self._calm == 1:
            self._stage.body.grab()  # views ask for their pictures when they are painted
        elif self._calm == _CALM_TICKS:
            self._watch.stop()
            self._when_settled()
