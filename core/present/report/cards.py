"""Items, queries and results as the page shows them."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import FloatArray
from ...errors import ShapescopeError
from ...media.mesh.mesh import Mesh
from ...media.mesh.render.clay import CLAY
from ...media.mesh.render.pictures import draw, orbit_camera
from ...media.sound.reading import read_sound
from ...model.contents import picture_column
from ...model.queries.answer import Answer
from ...model.queries.query import Query
from ...model.study import Study
from ...model.talk import Camera
from ...search.queries.item import ItemQuery
from ..captions import caption, short_tally
from ..scenes.mesh_scenes import Body, portrait
from ..scenes.previews import EXCERPT_LETTERS, Face, display_of, face, result_face
from ..scenes.query_views import query_face, query_pose, query_sound
from .coarse_mesh import packed_mesh
from .contents import ITEM_FACES, LARGE_FACES, LARGE_PIXELS
from .embedding import as_base64, picture_uri, sound_uri


@dataclass(frozen=True)
class Card:
    """An item at a `row`, or an outside query. A result has a `grade`, as `Answer` gives it.

    `picture` and `sound` are data URIs, and `mesh` is a `packed_mesh`. Each may be empty.
    """

    name: str
    caption: str = ""
    text: str = ""
    picture: str = ""
    mesh: str = ""
    sound: str = ""
    grade: str = ""
    row: int | None = None

    def showing(self, shown: Face) -> "Card":
        if isinstance(shown, np.ndarray):
            return replace(self, picture=picture_uri(shown))
        text = shown or ""
        return replace(self, text=f"{text}…" if len(text) >= EXCERPT_LETTERS else text)


@dataclass(frozen=True)
class Strip:
    """The results of the space called `title`, with a `tally` of the right ones."""

    title: str
    cards: list[Card]
    tally: str


def _named(study: Study, row: int) -> Card:
    name, words = study.collection.name(row), caption(study.collection, row)[:80]
    return Card(name, "" if name.startswith(f"{words}-") else words, row=row)


def query_card(study: Study, query: Query, pixels: int, *, has_media: bool = False) -> Card:
    """Return a query's card. If it `has_media`, its mesh can be turned or its sound played."""
    collection = study.collection
    if (row := query.row(collection)) is None:
        card = Card("" if query.text else query.heading(collection), query.caption(study))
    else:
        card = replace(_named(study, row), name=query.heading(collection))
    with suppress(ShapescopeError, OSError):
        if has_media and (file := query_sound(collection, query)):
            card = replace(card, sound=sound_uri(read_sound(file)))
        is_surface = has_media and display_of(collection).form == "surface"
        if is_surface and isinstance(mesh := query.content(collection), Mesh):
            pose = query_pose(query, collection, mesh)
            most = LARGE_FACES if pixels >= LARGE_PIXELS else ITEM_FACES
            card = replace(card, mesh=as_base64(packed_mesh(pose, mesh.faces, most)))
            if isinstance(query, ItemQuery) and not picture_column(
                collection, query.row(collection)
            ):
                # Reading and posing take most of the time, so they are not done again.
                return card.showing(draw(pose, mesh.faces, orbit_camera(), pixels))
    return card.showing(query_face(study, query, pixels))


def _query_body(found: Answer) -> Body | None:
    collection, query = found.study.collection, found.query
    with suppress(ShapescopeError, OSError):
        is_surface = found.space and display_of(collection).form == "surface"
        if is_surface and isinstance(mesh := query.content(collection), Mesh):
            return Body(query_pose(query, collection, mesh), mesh.faces, CLAY)
    return None


def _result_face(found: Answer, row: int, like: Body | None, camera: FloatArray, size: int) -> Face:
    study = found.study
    with suppress(ShapescopeError, OSError):
        if like and not picture_column(study.collection, row):
            return portrait(study.collection, row, like, camera, size)
    if found.space:
        return result_face(study, found.space, found.query, row, size)
    return face(study, row, size)


def result_strip(found: Answer, pixels: int, camera: Camera | None = None) -> Strip:
    """Return an answer's cards. Meshes face like the query, and a question's show its passages."""
    study, query, cards = found.study, found.query, []
    like = _query_body(found)
    view = orbit_camera(*camera[:2]) if camera else orbit_camera()
    for place, row in enumerate(found.rows.tolist()):
        card = replace(_named(study, row), grade=found.grade(place))
        if mark := query.mark(study.collection.ids[row]):
            card = replace(card, caption=f"marked {mark}")
        cards.append(card.showing(_result_face(found, row, like, view, pixels)))
    return Strip(found.name, cards, short_tally(found, len(cards)))
