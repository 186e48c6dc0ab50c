"""The content of `study.json`."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import MALFORMED, StudyError
from ..model.judgements import RELATIONS, Judgement
from ..model.queries.query_set import QuerySet
from ..model.space import Space
from ..model.study import Damaged, Study, Waiting
from ..model.sweep import Sweep
from ..model.talk import TalkStep
from .arrays import ArrayStore
from .codec import Codec
from .collection_codec import read_collection, write_collection
from .migrations.format_1 import from_format_1
from .migrations.format_4 import from_format_4
from .places import Places
from .space_codec import SpaceCodec

FORMAT, VERSION = "shapescope-study", 5


def to_manifest(study: Study, home: Path, store: ArrayStore) -> dict[str, Any]:
    places = Places(home)
    codec = Codec(store, places)
    spaces = SpaceCodec(codec, store, len(study.collection))
    return {
        "format": FORMAT,
        "version": VERSION,
        "spaces": [*map(spaces.write, study.spaces), *(lost.entry for lost in study.damaged)],
        "judgements": list(map(_write_judgement, study.judgements)),
        "waiting": {
            "judgements": list(map(_write_judgement, study.waiting.judgements)),
            "tags": study.waiting.tags,
        },
        "talk": codec.unstructure(study.talk, tuple[TalkStep, ...]),
        "query_sets": list(map(codec.unstructure, study.query_sets)),
        "experiments": list(map(codec.unstructure, study.experiments)),
        "fusion_waits": study.fusion_waits,
        "vocabulary": study.vocabulary,
        "collection": write_collection(study.collection, codec, store, places),
    }


def from_manifest(
    manifest: dict[str, Any], home: Path, store: ArrayStore, only: str | None = None
) -> Study:
    places = Places(home)
    version = manifest["version"]
    if version == 1:
        manifest, places.former = from_format_1(manifest)
    if version < 5:
        manifest = from_format_4(manifest)
    codec = Codec(store, places)
    collection = read_collection(manifest["collection"], codec, store, places)
    entries = manifest["spaces"]
    if any(entry["name"] == only for entry in entries):
        entries = [e for e in entries if e["name"] == only or len(e["parents"]) < 2]
    spaces = list(map(SpaceCodec(codec, store, len(collection)).read, entries))
    judgements = tuple(Judgement(*entry) for entry in manifest["judgements"])
    ids = set(collection.ids if judgements else ())
    if not all(j.relation in RELATIONS and {j.first, j.second} <= ids for j in judgements):
        raise ValueError("a judgement does not fit the collection")
    return Study(
        collection,
        tuple(space for space in spaces if isinstance(space, Space)),
        tuple(space for space in spaces if isinstance(space, Damaged)),
        judgements,
        talk=codec.structure(manifest["talk"], tuple[TalkStep, ...]),
        query_sets=tuple(_read_query_set(each, codec, store) for each in manifest["query_sets"]),
        fusion_waits=bool(manifest.get("fusion_waits")),
        vocabulary=tuple(map(str, manifest.get("vocabulary", ()))),
        waiting=_read_waiting(manifest["waiting"]) if "waiting" in manifest else Waiting(),
        experiments=_read_experiments(manifest.get("experiments", []), codec),
    )


def _read_experiments(entries: list[dict[str, Any]], codec: Codec) -> tuple[Sweep, ...]:
    """A damaged one can be run again, and must not keep the study from opening."""
    whole = []
    for entry in entries:
        with suppress(StudyError, *MALFORMED):
            whole.append(codec.structure(entry, Sweep))
    return tuple(whole)


def _read_query_set(entry: dict[str, Any], codec: Codec, store: ArrayStore) -> QuerySet:
    """Vectors that are lost are described again, or their space says that it lacks them."""
    vectors = {}
    for key, name in entry["vectors"].items():
        with suppress(StudyError):
            vectors[str(key)] = store.read(name)
    return replace(codec.structure(entry | {"vectors": {}}, QuerySet), vectors=vectors)


def _write_judgement(judgement: Judgement) -> list[str]:
    return [judgement.first, judgement.second, judgement.relation, judgement.source]


def _read_waiting(entry: dict[str, Any]) -> Waiting:
    judgements = tuple(Judgement(*each) for each in entry["judgements"])
    if not all(each.relation in RELATIONS for each in judgements):
        raise ValueError("unknown relation")
    return Waiting(judgements, tuple((str(tag), str(item)) for tag, item in entry["tags"]))
