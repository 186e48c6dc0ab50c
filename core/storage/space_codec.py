"""A space as JSON values and arrays, and what is still known of one that does not open."""

from contextlib import suppress

import numpy as np
from cattrs import override

from ..algorithms.distances.metric import Metric
from ..errors import MALFORMED, ShapescopeError, StudyError
from ..model.parts import PartIndex
from ..model.recipes import Recipe
from ..model.space import Space
from ..model.study import Damaged
from .arrays import ArrayStore
from .codec import Codec, Entry

_FITTED = ("state", "fit", "index", "parts")  # the keys of a recipe that hold arrays


class SpaceCodec:
    """Give it every parent before its children, which record the arrays that they were made of."""

    def __init__(self, codec: Codec, store: ArrayStore, items: int) -> None:
        self._codec, self._items = codec, items
        self._contents: dict[str, list[str]] = {}
        large = override(struct_hook=lambda name, _: name and store.read(name, deferrable=True))
        codec.adjust(PartIndex, vectors=large)
        codec.adjust(Space, vectors=large)

    def write(self, space: Space) -> Entry:
        entry = self._codec.unstructure(space)
        self._contents[space.name] = [entry["rows"], entry["vectors"]]
        return entry | {"parents": {name: self._contents[name] for name in space.parents}}

    def read(self, entry: Entry) -> Space | Damaged:
        try:
            space = self._whole(entry)
        except ShapescopeError as error:
            return self._damaged(entry, str(error))
        except MALFORMED:
            return self._damaged(entry, "its entry in study.json is not valid")
        self._contents[space.name] = [entry["rows"], entry["vectors"]]
        return space

    def _whole(self, entry: Entry) -> Space:
        for parent, content in entry["parents"].items():
            if parent not in self._contents:
                raise StudyError(f"it is made from '{parent}', which did not open")
            if content != self._contents[parent]:
                raise StudyError(f"it was made from an earlier '{parent}'")
        space = self._codec.structure(entry, Space)
        rows = space.rows
        is_ascending = rows.dtype.kind == "i" and rows[0] >= 0 and (np.diff(rows) > 0).all()
        if not is_ascending or rows[-1] >= self._items:
            raise ValueError("the space does not fit the collection")
        if space.parents != tuple(entry["parents"]):
            raise ValueError("the recipe has other parents")
        if space.transform and (space.transform.state is None or not space.parents):
            raise ValueError("the transform is not fitted")
        return space

    def _damaged(self, entry: Entry, cause: str) -> Damaged:
        parents: tuple[str, ...] = ()
        components: tuple[str, ...] = ()
        recipe = metric = None
        with suppress(ShapescopeError, *MALFORMED):
            parents, components = tuple(entry["parents"].keys()), tuple(entry["components"])
            unfitted = {key: each for key, each in entry["recipe"].items() if key not in _FITTED}
            for known in (unfitted, entry["recipe"]):  # the second, unless its fit is damaged
                recipe = self._codec.structure(known, Recipe)
            metric = self._codec.structure(entry["metric"], Metric)
        opened = [name for name in parents if name in self._contents]
        return Damaged(
            name=str(entry["name"]),
            cause=cause,
            entry=entry,
            recipe=recipe,
            metric=metric,
            components=components,
            parents=parents,
            outdated=any(self._contents[name] != entry["parents"][name] for name in opened),
        )
