"""Format 1 as format 2."""

from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from ...errors import MALFORMED
from ..codec import Entry
from ..places import Place, place_key


def from_format_1(manifest: Entry) -> tuple[Entry, dict[str, Path]]:
    """The manifest in format 2, and the absolute paths that it held, by their keys."""
    migration = _Format1(manifest)
    spaces = [migration.space(entry) for entry in manifest["spaces"]]
    upgraded = {"spaces": spaces, "judgements": [], "collection": migration.collection()}
    return upgraded, migration.paths


class _Format1:
    def __init__(self, manifest: Entry) -> None:
        self._manifest = manifest
        self._spaces = {entry["name"]: entry for entry in manifest["spaces"]}
        self._flavour = PurePosixPath if manifest["home"].startswith("/") else PureWindowsPath
        self.paths: dict[str, Path] = {}

    def _place(self, absolute: str | PurePath) -> Place:
        """The study may have been saved on another system, so its paths are only taken apart."""
        parts, home = self._flavour(absolute).parts, self._flavour(self._manifest["home"]).parts
        common = next(
            (n for n, (a, b) in enumerate(zip(parts, home)) if a != b), min(len(parts), len(home))
        )
        steps = [".."] * (len(home) - common) + list(parts[common:]) if common else parts[-1:]
        key = place_key(Path(absolute))
        self.paths[key] = Path(absolute)
        return {"path": "/".join(steps), "key": key}

    def collection(self) -> Entry:
        manifest = self._manifest
        items, folder, source = manifest["items"], manifest["mesh_folder"], manifest["label_source"]
        labels, previews = [item[1] for item in items], [item[4] for item in items]
        columns, sources = [], []
        from_file = source not in ("", "folders", "none")
        if any(labels):
            place = self._place(source) if from_file else None
            columns.append({"name": "class", "kind": "text", "source": place, "values": labels})
            if from_file or (folder and source != "none"):
                # A .cla file chosen in the window leaves some meshes unlabelled, and selects none.
                selects = source.lower().endswith(".cla") and not any(
                    digest and not label for _, label, digest, *_ in items
                )
                entry = {"column": "class", "file": place, "digest": "", "guessed": not source}
                sources.append(entry | {"selects": selects})
        if any(previews):
            columns.append(self._previews(previews))
        return {
            "medium": folder and "mesh",
            "folder": folder and self._place(folder["absolute"]) | {"path": folder["relative"]},
            "table": None,
            "synthetic": manifest["synthetic"],
            "labels": "class" if any(labels) else None,
            "guesses_labels": not source,
            "label_sources": sources,
            "skipped": manifest["skipped"],
            "ids": [item[0] for item in items],
            "former_ids": {},
            "files": {
                name: [digest, stamp, False] for name, _, digest, stamp, _ in items if digest
            },
            "columns": columns,
        }

    def _previews(self, previews: list[str]) -> Entry:
        numbers: dict[PurePath, int] = {}
        values = [
            [numbers.setdefault(path.parent, len(numbers)), path.name] if path.name else None
            for path in map(self._flavour, previews)
        ]
        folders = [self._place(folder) for folder in numbers]
        return {
            "name": "preview",
            "kind": "path",
            "source": None,
            "folders": folders,
            "values": values,
        }

    def space(self, entry: Entry) -> Entry:
        """An entry that makes no sense is passed on, to be listed as damaged."""
        try:
            parents = {name: self._spaces[name] for name in entry["recipe"]["parents"]}
            return {
                "name": entry["name"],
                "rows": entry["rows"],
                "vectors": entry["vectors"],
                "components": entry["components"],
                "metric": _metric(entry["gauge"]),
                "parents": {
                    name: [each["rows"], each["vectors"]] for name, each in parents.items()
                },
                "recipe": self._recipe(entry),
            }
        except MALFORMED:
            return entry

    def _recipe(self, entry: Entry) -> Entry:
        kind, given = entry["recipe"]["kind"], entry["recipe"]["parameters"]
        transform = entry["transform"]
        if kind == "extract":
            extractor = _extractor(entry["name"])
            version = given["version"].replace(entry["name"], extractor, 1)
            fields = given | {"extractor": extractor, "version": version, "fit": None}
        elif kind == "import":
            fields = given | {"file": self._place(given["file"]), "column": None}
            fields |= {"by_order": False, "appended": []}
        elif kind == "prune":  # it took its parent's metric when it was made
            fields = transform | {
                "parent_metric": [entry["gauge"][k] for k in ("metric", "scaling")]
            }
        elif kind == "learn":
            corpus = given["corpus"] and self._place(given["corpus"])
            fields = given | transform | {"linear": _linear(transform["linear"]), "corpus": corpus}
        else:
            fields = {
                "candidates": [] if given["by_build"] else given["candidates"],
                "wanted_weights": given["weights"] or {},
                "rerank": transform["rerank"],
                "judged": True,
                "judgements": 0,
                "fusion": transform | {"members": list(map(_linear, transform["members"]))},
            }
        return fields | {"kind": kind}


def _extractor(name: str) -> str:
    """In format 1, `multiview` meant fourteen views, by default through DINOv2."""
    prefix, _, model = name.partition(":")
    return f"multiview:{model or 'facebook/dinov2-small'}@14" if prefix == "multiview" else name


def _metric(gauge: Entry) -> Entry:
    kept = {key: gauge[key] for key in ("scaling", "offset", "factors")}
    return kept | {"name": gauge["metric"], "limits": None, "roots": False, "centre": None}


def _linear(linear: Entry) -> Entry:
    kept = {key: linear[key] for key in ("root", "mean", "axes")}
    return kept | {"metric": _metric(linear["gauge"])}
