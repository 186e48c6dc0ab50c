"""A space as JSON values and arrays. The keys here are the file format: see the docs."""

from contextlib import suppress

import numpy as np

from ..algorithms.compression.shrinking import METHODS, CodeSize, Shrinking
from ..algorithms.fusion.diffusion import Profiles
from ..algorithms.fusion.fusion import Fusion
from ..algorithms.manifold.learning import Settings
from ..errors import MALFORMED, ShapescopeError, StudyError
from ..media.models.weights import Weights
from ..media.text.descriptors.bm25 import TermIndex
from ..media.text.models.probe import Probe
from ..media.text.models.prompts import Prompts
from ..model.parts import PartIndex
from ..model.recipes import (
    Cost,
    Extracted,
    Fused,
    FusionRequest,
    Imported,
    Learned,
    MetricChoice,
    Pruned,
    Recipe,
    Shrunk,
)
from ..model.space import Space
from ..model.study import Damaged
from ..model.table_options import TableOptions
from .arrays import ArrayStore
from .places import Places
from .step_codec import Entry, StepReader, StepWriter

_INDEX_ARRAYS = ("terms", "starts", "places", "weights")


class SpaceWriter:
    """Give it every parent before its children."""

    def __init__(self, store: ArrayStore, places: Places) -> None:
        self._store, self._places, self._steps = store, places, StepWriter(store)
        self._contents: dict[str, list[str]] = {}

    def space(self, space: Space) -> Entry:
        rows, vectors = self._store.write(space.rows), self._store.write(space.vectors)
        self._contents[space.name] = [rows, vectors]
        return {
            "name": space.name,
            "rows": rows,
            "vectors": vectors,
            "components": space.components,
            "metric": self._steps.metric(space.metric),
            "parents": {name: self._contents[name] for name in space.recipe.parents},
            "recipe": self._recipe(space.recipe),
        }

    def _recipe(self, recipe: Recipe) -> Entry:
        write = self._store.write
        match recipe:
            case Extracted():
                return {
                    "kind": "extract",
                    "extractor": recipe.extractor,
                    "version": recipe.version,
                    "summary": recipe.summary,
                    "fit": recipe.fit and {name: write(each) for name, each in recipe.fit.items()},
                    "index": recipe.index and self._index(recipe.index),
                    **({"weights": self._weights(recipe.weights)} if recipe.weights else {}),
                    "cost": recipe.cost and [*recipe.cost],
                    "passage_length": recipe.passage_length,
                    "parts": recipe.parts and self._parts(recipe.parts),
                    **prompts_and_probe_entry(recipe),
                }
            case Imported():
                return {
                    "kind": "import",
                    "file": self._places.write(recipe.file),
                    "options": options_entry(recipe.options),
                    "keep_labels": recipe.keep_labels,
                    "column": recipe.column,
                    "by_order": recipe.by_order,
                    "appended": [self._recipe(part) for part in recipe.appended],
                    "ids": recipe.ids,
                }
            case Pruned():
                return self._steps.step(recipe.merge) | {"parent_metric": [*recipe.parent_metric]}
            case Shrunk():
                shrinking = recipe.shrinking
                return {
                    "kind": "shrink",
                    "method": shrinking.size.method,
                    "components": shrinking.size.components,
                    "reduction": self._steps.step(shrinking.reduction),
                    "encoding": self._steps.step(shrinking.encoding),
                    "parent_metric": [*recipe.parent_metric],
                }
            case Learned():
                return self._steps.step(recipe.projection) | {
                    "settings": _settings(recipe.settings),
                    "used": _settings(recipe.used),
                    "corpus": recipe.corpus and self._places.write(recipe.corpus),
                }
            case Fused():
                return {
                    "kind": "fuse",
                    "candidates": recipe.request.candidates,
                    "wanted_weights": dict(recipe.request.weights),
                    "rerank": recipe.request.rerank,
                    "judged": recipe.request.judged,
                    "tuned": {key: dict(each) for key, each in recipe.request.tuned.items()},
                    "judgements": recipe.judgements,
                    "fusion": self._fusion(recipe.fusion),
                }

    def _weights(self, weights: Weights) -> Entry:
        return {
            "name": weights.name,
            "folder": weights.folder and self._places.write(weights.folder),
            "revision": weights.revision,
            "precision": weights.precision,
        }

    def _index(self, index: TermIndex) -> Entry:
        arrays = {key: self._store.write(getattr(index, key)) for key in _INDEX_ARRAYS}
        return {"language": index.language, "size": index.size, **arrays}

    def _parts(self, parts: PartIndex) -> Entry:
        write = self._store.write
        return {
            "starts": write(parts.starts),
            "spans": write(parts.spans),
            "vectors": None if parts.vectors is None else write(parts.vectors),
            "index": parts.index and self._index(parts.index),
        }

    def _fusion(self, fusion: Fusion) -> Entry:
        write = self._store.write
        return {
            "members": [self._steps.linear(member) for member in fusion.members],
            "weights": write(fusion.weights),
            "factors": write(fusion.factors),
            "gains": write(fusion.gains),
            "bounds": write(fusion.bounds),
            "radii": write(fusion.radii),
            "typical_gap": fusion.typical_gap,
            "softness": fusion.softness,
            "profiles": {
                "items": write(fusion.profiles.items),
                "shares": write(fusion.profiles.shares),
            },
        }


def prompts_and_probe_entry(recipe: Extracted) -> Entry:
    """Return the keys that a text model adds to its recipe."""
    entry: Entry = {}
    if (prompts := recipe.prompts) is not None:
        entry["prompts"] = {
            "query": prompts.query,
            "document": prompts.document,
            "chosen": prompts.are_chosen,
        }
    if recipe.probe:
        entry["probe"] = [*recipe.probe.values]
    return entry


def read_prompts(recipe: Entry) -> Prompts | None:
    if not (entry := recipe.get("prompts")):
        return None
    return Prompts(str(entry["query"]), str(entry["document"]), are_chosen=bool(entry["chosen"]))


def read_probe(recipe: Entry) -> Probe | None:
    return Probe(tuple(map(float, recipe["probe"]))) if recipe.get("probe") else None


def options_entry(options: TableOptions) -> Entry:
    return {
        "id_column": options.id_column,
        "label_column": options.label_column,
        "fill": options.fill,
        "decimal": options.decimal,
        "header": options.header,
        "sheet": options.sheet,
        "encoding": options.encoding,
        "shards": options.shards,
        "roles": dict(options.roles),
    }


def _settings(settings: Settings) -> Entry:
    return {
        "reduce": settings.reduce,
        "samples": settings.samples,
        "min_size": settings.min_size,
        "embedding": settings.embedding,
        "neighbours": settings.neighbours,
        "dimensions": settings.dimensions,
        "bandwidth": settings.bandwidth,
        "seed": settings.seed,
    }


class SpaceReader:
    """Give it the entries in their order. The file names no class; only this code chooses one."""

    def __init__(self, store: ArrayStore, places: Places, items: int) -> None:
        self._store, self._places, self._items = store, places, items
        self._steps = StepReader(store)
        self._contents: dict[str, list[str]] = {}

    def space(self, entry: Entry) -> Space | Damaged:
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
        rows = self._store.read(entry["rows"])
        if (
            rows.dtype.kind != "i"
            or rows[0] < 0
            or rows[-1] >= self._items
            or (np.diff(rows) <= 0).any()
        ):
            raise ValueError("the space does not fit the collection")
        return Space(
            name=str(entry["name"]),
            rows=rows,
            vectors=self._store.read(entry["vectors"], deferrable=True),
            components=tuple(map(str, entry["components"])),
            metric=self._steps.metric(entry["metric"]),
            recipe=self._recipe(entry["recipe"], tuple(entry["parents"])),
        )

    def _damaged(self, entry: Entry, cause: str) -> Damaged:
        parents: tuple[str, ...] = ()
        components: tuple[str, ...] = ()
        recipe: Recipe | FusionRequest | None = None
        metric = None
        with suppress(ShapescopeError, *MALFORMED):
            parents, components = tuple(entry["parents"].keys()), tuple(entry["components"])
            if entry["recipe"]["kind"] == "fuse":
                recipe = _request(entry["recipe"])
            elif entry["recipe"]["kind"] == "extract":
                bare = entry["recipe"] | dict.fromkeys(("fit", "index", "parts"))
                recipe = self._recipe(bare, parents)
                recipe = self._recipe(entry["recipe"], parents)  # unless the fit is what is damaged
            else:
                recipe = self._recipe(entry["recipe"], parents)
            metric = self._steps.metric(entry["metric"])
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

    def _recipe(self, entry: Entry, parents: tuple[str, ...]) -> Recipe:
        read = self._store.read
        match entry["kind"]:
            case "extract":
                fit = entry["fit"] and {name: read(each) for name, each in entry["fit"].items()}
                extractor, version = str(entry["extractor"]), str(entry["version"])
                weights = self._weights(entry["weights"]) if entry.get("weights") else None
                return Extracted(
                    extractor,
                    version,
                    str(entry["summary"]),
                    fit=fit,
                    index=self._index(entry.get("index")),
                    weights=weights,
                    cost=Cost(*map(float, entry["cost"])) if entry.get("cost") else None,
                    passage_length=int(entry.get("passage_length", 0)),
                    parts=self._parts(entry["parts"]) if entry.get("parts") else None,
                    prompts=read_prompts(entry),
                    probe=read_probe(entry),
                )
            case "import":
                return self._imported(entry)
            case "prune":
                measured = MetricChoice(*map(str, entry["parent_metric"]))
                return Pruned(parents[0], self._steps.merge(entry), measured)
            case "shrink":
                if entry["method"] not in METHODS:
                    raise ValueError("unknown method")
                encoding = self._steps.encoding(entry["encoding"])
                size = CodeSize(entry["method"], encoding.precision, int(entry["components"]))
                shrinking = Shrinking(size, self._steps.reduction(entry["reduction"]), encoding)
                return Shrunk(
                    parents[0], shrinking, MetricChoice(*map(str, entry["parent_metric"]))
                )
            case "learn":
                return Learned(
                    parent=parents[0],
                    projection=self._steps.projection(entry),
                    settings=Settings(**entry["settings"]),
                    used=Settings(**entry["used"]),
                    corpus=entry["corpus"] and self._places.read(entry["corpus"]),
                )
            case "fuse":
                request = _request(entry)
                fusion = self._fusion(entry["fusion"], request.rerank)
                return Fused(parents, fusion, request, int(entry["judgements"]))
        raise ValueError("unknown recipe")

    def _index(self, entry: Entry | None) -> TermIndex | None:
        if not entry:
            return None
        arrays = {key: self._store.read(entry[key]) for key in _INDEX_ARRAYS}
        return TermIndex(str(entry["language"]), size=int(entry["size"]), **arrays)

    def _parts(self, entry: Entry) -> PartIndex:
        read = self._store.read
        return PartIndex(
            starts=read(entry["starts"]),
            spans=read(entry["spans"]),
            vectors=entry["vectors"] and read(entry["vectors"], deferrable=True),
            index=self._index(entry["index"]),
        )

    def _weights(self, entry: Entry) -> Weights:
        return Weights(
            name=str(entry["name"]),
            folder=self._places.read(entry["folder"]) if entry["folder"] else None,
            revision=str(entry["revision"]),
            precision=str(entry["precision"]),
        )

    def _imported(self, entry: Entry) -> Imported:
        return Imported(
            file=self._places.read(entry["file"]),
            options=TableOptions(**entry["options"]),
            keep_labels=bool(entry["keep_labels"]),
            column=entry["column"],
            by_order=bool(entry["by_order"]),
            appended=tuple(map(self._imported, entry["appended"])),
            ids=None if entry.get("ids") is None else tuple(map(str, entry["ids"])),
        )

    def _fusion(self, entry: Entry, rerank: bool) -> Fusion:
        read = self._store.read
        return Fusion(
            members=tuple(map(self._steps.linear, entry["members"])),
            weights=read(entry["weights"]),
            factors=read(entry["factors"]),
            gains=read(entry["gains"]),
            bounds=read(entry["bounds"]),
            radii=read(entry["radii"]),
            typical_gap=float(entry["typical_gap"]),
            profiles=Profiles(read(entry["profiles"]["items"]), read(entry["profiles"]["shares"])),
            softness=float(entry.get("softness", 0)),  # up to format 3, fusions took the mean
            rerank=rerank,
        )


def _request(entry: Entry) -> FusionRequest:
    weights = {str(name): float(weight) for name, weight in entry["wanted_weights"].items()}
    candidates = tuple(map(str, entry["candidates"]))
    tuned = {
        str(key): {str(name): float(weight) for name, weight in each.items()}
        for key, each in entry.get("tuned", {}).items()
    }
    return FusionRequest(candidates, weights, bool(entry["rerank"]), bool(entry["judged"]), tuned)
