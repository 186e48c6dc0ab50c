"""Formats 2 to 4, which differ only in keys that may be absent, as format 5."""

import numpy as np

from ...errors import MALFORMED
from ...media.registry import IMAGE, MEDIA, medium_of
from ..codec import Entry


def from_format_4(manifest: Entry) -> Entry:
    medium = manifest["collection"]["medium"]
    return manifest | {
        "spaces": list(map(_space, manifest["spaces"])),
        "talk": [{"query": _query(each, medium)} for each in manifest.get("bookmarks", ())],
        "query_sets": [
            each | {"queries": {name: _query(q, "text") for name, q in each["queries"].items()}}
            for each in manifest.get("query_sets", ())
        ],
    }


def _query(old: Entry, medium: str | None) -> Entry:
    """Return a query with its kind, which used to follow from the keys that it had.

    In a set, any text is a question and any file is like the items, as among texts.
    """
    old = {key: each for key, each in old.items() if each}  # format 2 wrote empty ones too
    new = {key: each for key, each in old.items() if key not in ("text", "bytes", "part")}
    text = old.get("text", "")
    if "bytes" in old:
        new["file"] = old["bytes"]
    if "change" in old:
        new |= {"phrase": old["change"], **_change(old["change"], medium)}
    if not new.keys() & {"item", "file", "vector", "strokes"}:
        kind = "changed text" if "change" in old else "text" if medium == "text" else "words"
        return new | {"kind": kind, "text": text} if text else {"kind": "row"}
    kinds = {"item": "item", "vector": "vector", "strokes": "sketch", "part": "piece"}
    kinds["change"] = "changed file"
    kind = next((kind for key, kind in kinds.items() if key in old), "file")
    is_image = "bytes" in old or ("file" in old and medium_of(old["file"]["path"]) is IMAGE)
    if kind == "file" and medium == "mesh" and is_image:
        kind = "picture"
    return new | {"kind": kind, "words": text}


def _change(phrase: str, medium: str | None) -> Entry:
    """Return the change and the strength that have those words. Only the words were saved."""
    for change in MEDIA[medium].changes if medium else ():
        strongest = change.strengths[-1]
        strengths = [
            s for s in np.linspace(0, strongest, 361).tolist() if change.words(s) == phrase
        ]
        if strengths:
            middle = strengths[len(strengths) // 2]
            return {
                "change": change.name,
                "strength": strongest if strongest in strengths else middle,
            }
    return {"change": "", "strength": 0}


def _space(entry: Entry) -> Entry:
    """An entry that makes no sense is passed on, to be listed as damaged."""
    try:
        return entry | {"recipe": _recipe(entry["recipe"], list(entry["parents"]))}
    except MALFORMED:
        return entry


def _recipe(old: Entry, parents: list[str]) -> Entry:
    """Return a transform with its parameters apart from its state."""
    match old["kind"]:
        case "prune":
            metrics = [old["parent_metric"]]
            new = {"state": {key: old[key] for key in ("sources", "weights", "starts")}}
        case "shrink":
            metrics = [old["parent_metric"]]
            size = {key: old[key] for key in ("method", "components")}
            size["precision"] = old["encoding"]["precision"]
            steps = {key: old[key] for key in ("reduction", "encoding")}
            new = {"size": size, "state": {"size": size, **steps}}
        case "learn":
            metrics = [_choice(old["linear"])]
            projection = {key: old[key] for key in ("linear", "network")}
            state = {"projection": projection, "used": old["used"], "corpus": old["corpus"]}
            new = {"settings": old["settings"], "state": state}
        case "fuse":
            metrics = list(map(_choice, old["fusion"]["members"]))
            new = {key: old[key] for key in ("candidates", "rerank", "judged", "judgements")}
            new |= {"weights": old["wanted_weights"], "tuned": old.get("tuned", {})}
            # Up to format 3, a fusion took the mean of its members' distances.
            new["state"] = {"softness": 0, **old["fusion"], "rerank": old["rerank"]}
        case _:
            return old
    return {"kind": old["kind"], "parents": parents, "parent_metrics": metrics, **new}


def _choice(linear: Entry) -> list[str]:
    return [linear["metric"]["name"], linear["metric"]["scaling"]]
