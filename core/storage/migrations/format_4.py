"""Formats 2 to 4, which differ only in keys that may be absent, as format 5."""

from ...errors import MALFORMED
from ..codec import Entry


def from_format_4(manifest: Entry) -> Entry:
    return manifest | {"spaces": list(map(_space, manifest["spaces"]))}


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
