"""The patches of a collection's meshes, in inverted lists. The study's cache keeps them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from ...algorithms.distances.neighbours import cluster_centres, nearest_centres
from ...arrays import BoolArray, ByteArray, FloatArray, IntArray
from ...errors import ItemError, ShapescopeError
from ...journal import Journal, cache_journal
from ...kernels import kernel
from ...media.mesh.pieces.patches import VERSION, WIDTH, Patches, stored_patches
from ...memo import Memo
from ...model.collection import Collection
from ...model.study import Study
from ...parallel import spread_lazily
from ...progress import SILENT, Progress
from ...workers import Workers

_FRAME = np.dtype([("point", "<f4", 3), ("normal", "<f2", 3), ("radius", "<f4")])
_FRAMES, _CODES, _CENTRES = (f"{name} {VERSION}" for name in ("frames", "codes", "centres"))
_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")
_LISTS_A_ROOT = 32  # times the root of the meshes: more make a search quicker and a build slower
_PROBES, _NEAREST = 3, 12  # lists that a patch searches, and the neighbours that it votes for
_indexes: Memo["PieceIndex"] = Memo(1)


@dataclass(frozen=True, eq=False)
class PieceIndex:
    """Mesh m stands for the equal items `rows[m]`, and has the patches from `starts[m]` on.

    `frames` has each patch's point, normal and radius. Its code is `codes[places[patch]]`, as those
    are sorted by list: one for each of the `centres` and `radii`, from `lists[centre, radius]` on.
    """

    rows: Sequence[Sequence[int]]
    starts: IntArray
    frames: np.ndarray
    places: IntArray
    codes: ByteArray
    owners: IntArray
    centres: FloatArray
    radii: FloatArray
    lists: IntArray
    unread: list[str]

    def patches(self, mesh: int) -> Patches:
        own = slice(self.starts[mesh], self.starts[mesh + 1])
        frames = self.frames[own]
        return Patches(
            frames["point"], frames["normal"], frames["radius"], self.codes[self.places[own]]
        )

    def similar(
        self, piece: Patches, allowed: BoolArray, *, any_scale: bool
    ) -> tuple[IntArray, FloatArray, FloatArray]:
        """Return votes of the piece's patches for `allowed` meshes: each one's mesh, scale and
        weight. A large patch that is much more like one than like others has most to say."""
        count, codes = len(self.radii), piece.codes.astype(np.float32)
        probes = count * nearest_centres(
            codes, self.centres, min(_PROBES, len(self.centres)), SILENT
        )
        first, last = (self.radii.searchsorted(piece.radii, side)[:, None] for side in _SIDES)
        ranges = (probes, probes + count) if any_scale else (probes + first, probes + last)
        starts, ends = (self.lists[each] for each in ranges)
        found, squares = _nearest(piece.codes, starts, ends, self.codes, self.owners, allowed)
        asking, ranks = np.nonzero(found >= 0)
        worst = np.where(found >= 0, squares, 0).max(axis=1)[asking] + 1.0
        found, squares = found[asking, ranks], squares[asking, ranks]
        weights = np.square(np.sqrt(worst) - np.sqrt(squares)) * piece.radii[asking]
        scales = (
            self.radii[(self.lists.searchsorted(found, "right") - 1) % count] / piece.radii[asking]
        )
        meshes = self.owners[found].astype(int)
        # A patch votes once for a mesh, however often that repeats it.
        firsts = np.unique(asking * len(self.rows) + meshes, return_index=True)[1]
        return meshes[firsts], scales[firsts], weights[firsts]


@kernel(fastmath=True)
def _nearest(
    asked: ByteArray,
    starts: IntArray,
    ends: IntArray,
    codes: ByteArray,
    owners: IntArray,
    allowed: BoolArray,
) -> tuple[IntArray, IntArray]:
    """Return each asked code's nearest in its ranges of `codes`, or -1, and their squares."""
    found = np.full((len(asked), _NEAREST), -1, np.int64)
    least = np.full((len(asked), _NEAREST), 2**30, np.int32)
    for i in range(len(asked)):
        own = asked[i].astype(np.float32)
        for probe in range(starts.shape[1]):
            for stored in range(starts[i, probe], ends[i, probe]):
                square = np.float32(0)
                for k in range(WIDTH):
                    step = own[k] - np.float32(codes[stored, k])
                    square += step * step
                place = _NEAREST - 1
                if square < least[i, place] and allowed[owners[stored]]:
                    while place and least[i, place - 1] > square:
                        least[i, place], found[i, place] = least[i, place - 1], found[i, place - 1]
                        place -= 1
                    least[i, place], found[i, place] = square, stored
    return found, least


def _meshes(collection: Collection) -> dict[str, list[int]]:
    """Return the rows by a key of their content. A mesh's size depends on its unit."""
    meshes: dict[str, list[int]] = {}
    for row in range(len(collection)):
        if file := collection.file(row):
            meshes.setdefault(f"{file.digest} {file.size and file.size.span}", []).append(row)
    return meshes


def has_piece_index(study: Study) -> bool:
    """Whether it is in memory, so that a search is quick."""
    return _indexes.peek(study.collection.files_key) is not None


def piece_index(study: Study, progress: Progress) -> PieceIndex:
    """Return the index. Only the meshes that the study's cache lacks are read."""
    return _indexes.get(study.collection.files_key, lambda: _assembled(study, progress))


def _assembled(study: Study, progress: Progress) -> PieceIndex:
    collection, meshes = study.collection, _meshes(study.collection)
    with cache_journal(study.revisions, "pieces") as journal:
        lacking = {key: rows[0] for key, rows in meshes.items() if not journal.has(key, _CODES)}
        _describe(collection, lacking, journal, progress.part(0, 0.8, "Indexing the pieces"))
        unread = [
            collection.ids[row] for key, row in lacking.items() if not journal.has(key, _CODES)
        ]
        keys = [key for key in meshes if journal.has(key, _CODES) and journal.size(key, _CODES)]
        if not keys:
            raise ShapescopeError(
                "No mesh could be read, or all are flat; check the study's files."
            )
        starts = np.cumsum([0, *(journal.size(key, _CODES) // WIDTH for key in keys)])
        frames = np.empty(starts[-1], _FRAME)
        for mesh, key in enumerate(keys):
            frames[starts[mesh] : starts[mesh + 1]] = journal.array(key, _FRAMES, _FRAME)
        centres = _centres(journal, keys, progress.part(0.8, 0.85))
        radii = np.unique(frames["radius"])
        cells = _cells(journal, keys, centres, progress.part(0.85, 1))
        cells = cells * np.uint32(len(radii)) + radii.searchsorted(frames["radius"]).astype(
            np.uint32
        )
        places = np.empty(len(cells), np.uint32)
        places[np.argsort(cells, kind="stable")] = np.arange(len(cells), dtype=np.uint32)
        codes, owners = np.empty((len(cells), WIDTH), np.uint8), np.empty(len(cells), np.uint32)
        for mesh, key in enumerate(keys):
            own = places[starts[mesh] : starts[mesh + 1]]
            codes[own], owners[own] = _codes(journal, key), mesh
    return PieceIndex(
        rows=[meshes[key] for key in keys],
        starts=starts,
        frames=frames,
        places=places,
        codes=codes,
        owners=owners,
        centres=centres,
        radii=radii,
        lists=np.cumsum(np.append(0, np.bincount(cells, minlength=len(centres) * len(radii)))),
        unread=unread,
    )


def _describe(
    collection: Collection, lacking: dict[str, int], journal: Journal, progress: Progress
) -> None:
    keys = {row: key for key, row in lacking.items()}
    found = Workers.local().run(partial(_described, collection), list(keys), progress)
    for row, arrays in progress.counting(found, len(keys)):
        journal.add(keys[row], arrays)


def _described(collection: Collection, row: int) -> dict[str, np.ndarray]:
    """Return the journal's entries for a mesh, or none if it cannot be read."""
    try:
        patches = stored_patches(collection.load(row))
    except ItemError:
        return {}
    frames = np.empty(len(patches.radii), _FRAME)
    frames["point"], frames["normal"], frames["radius"] = patches[:3]
    return {_FRAMES: frames, _CODES: patches.codes}


def _codes(journal: Journal, key: str) -> ByteArray:
    return journal.array(key, _CODES, np.uint8).reshape(-1, WIDTH)


def _centres(journal: Journal, keys: list[str], progress: Progress) -> FloatArray:
    """Return the lists' centres. They stay until the collection needs twice as many."""
    count = int(_LISTS_A_ROOT * len(keys) ** 0.5)
    if journal.has("", _CENTRES):
        centres = journal.array("", _CENTRES, np.float32).reshape(-1, WIDTH)
        if 2 * len(centres) > count:
            return centres
    step = max(1, len(keys) * 20 // count)
    sample = np.vstack([_codes(journal, key)[::step].astype(np.float32) for key in keys])
    centres = cluster_centres(sample, min(count, len(sample)), progress)
    journal.add("", {_CENTRES: centres})
    return centres


def _cells(journal: Journal, keys: list[str], centres: FloatArray, progress: Progress) -> IntArray:
    """Return the nearest centre of every patch."""
    name = f"cells {hashlib.sha256(centres.tobytes()).hexdigest()[:12]}"
    lacking = [key for key in keys if not journal.has(key, name)]

    def nearest(key: str) -> IntArray:
        return nearest_centres(_codes(journal, key).astype(np.float32), centres, 1, SILENT)

    for cells, key in zip(spread_lazily(nearest, lacking, progress), lacking):
        journal.add(key, {name: cells.astype(np.uint32)})
    return np.concatenate([journal.array(key, name, np.uint32) for key in keys])
