"""Coming back to a saved study as it was left: its ticks, its query and the view."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress

from shapescope.core.errors import ShapescopeError

from ...model.workbench import Workbench

VIEWS = ("compare", "extract", "prune", "learn", "retrieve", "duplicates")


class LastView:
    """The last view is kept in the user's settings, since looking never changes a study."""

    def __init__(
        self, bench: Workbench, view: Callable[[], str], go: Callable[[str], None]
    ) -> None:
        self._bench = bench
        self._view = view
        self._go = go
        self.keeps_view = False  # once, for a view that the command has named

    def _key(self) -> str | None:
        folder = self._bench.saving.folder
        if folder is None:
            return None
        return f"left/{hashlib.sha256(os.fsencode(folder.path)).hexdigest()[:16]}"

    def keep(self) -> None:
        selection, collection = self._bench.selection, self._bench.study.collection
        row = selection.query.row(collection) if selection.query else None
        left = {
            "view": self._view(),
            "hidden": sorted(selection.hidden),
            "space": selection.decided and selection.space,
            "query": None if row is None else collection.ids[row],
        }
        if (key := self._key()) and self._bench.study.spaces:
            self._bench.settings.setValue(key, json.dumps(left))

    def restore(self) -> None:
        study = self._bench.study
        selection = self._bench.selection
        key = self._key()
        keeps_view = self.keeps_view
        self.keeps_view = False
        if key is None:
            return
        with suppress(ValueError, LookupError, TypeError, ShapescopeError):  # nothing was left
            left = json.loads(str(self._bench.settings.value(key)))
            if set(study.names) - set(left["hidden"]):
                selection.hide(frozenset(left["hidden"]) & frozenset(study.names))
            if left["space"]:
                selection.choose_space(left["space"])
            if left["query"] in study.collection.ids:
                selection.ask_by(study.collection.row(left["query"]))
            if not keeps_view and left["view"] in VIEWS:
                self._go(left["view"])
