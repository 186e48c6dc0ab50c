"""Which files a network is loaded from: a revision on the hub, or a folder with a known hash."""

import hashlib
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from types import ModuleType

from ...errors import ShapescopeError, explain, import_extra
from ..files import file_stamp

_WEIGHTS = ("model.safetensors", "model.safetensors.index.json")
_DOWNLOADED = ["*.json", "*.txt", "*.model", "*.codes", "*model.safetensors", "model-*.safetensors"]
# What decides the vectors. A model card, a training log or a checkpoint beside it does not.
_HASHED = (
    *("model*.safetensors*", "*config*.json", "modules.json", "[0-9]*_*/*.json"),
    *("*/model.safetensors", "*token*.json", "vocab*", "merges.txt", "*.model", "*.codes"),
)


@dataclass(frozen=True)
class Weights:
    """The model that the user called `name`, which is on the hub unless it has a `folder`.

    `revision` is the hub's commit or the folder's hash, and `precision` is "float32" or
    "bfloat16". Both are empty until they are known.
    """

    name: str
    folder: Path | None = None
    revision: str = ""
    precision: str = ""

    def __str__(self) -> str:
        return str(self.folder or self.name)


def neural_library(name: str) -> ModuleType:
    return import_extra(name, extra="neural", purpose="A network")


def located(weights: Weights) -> Weights:
    """Return `weights` with its folder, if the name is one and no other source is recorded."""
    is_located = weights.folder.is_dir() if weights.folder else bool(weights.revision)
    if is_located:
        return weights
    named = Path(weights.name).expanduser()
    return replace(weights, folder=named.resolve()) if named.is_dir() else weights


def exact(weights: Weights) -> Weights:
    """Return the files of the recorded revision, or else the present ones. This may download."""
    weights = located(weights)
    revision = _folder_hash(weights.folder) if weights.folder else files_of(weights).name
    if weights.revision not in ("", revision):
        raise ShapescopeError(
            f"The model in {weights} has changed since this space was built; build the study "
            "again, or restore the model."
        )
    return replace(weights, revision=revision)


def latest(recorded: Weights) -> Weights:
    """Return what that model's name means on this computer now. The hub is not asked."""
    recorded = located(recorded)
    if recorded.folder:
        revision = _folder_hash(recorded.folder)
    else:
        snapshot = _snapshot(replace(recorded, revision=""))
        revision = snapshot.name if snapshot else recorded.revision
    if revision == recorded.revision:
        return recorded
    return replace(recorded, revision=revision, precision="")


def is_downloaded(weights: Weights) -> bool:
    weights = located(weights)
    return bool(weights.folder or _snapshot(weights))


def files_of(weights: Weights, *needed: str) -> Path:
    """Return the model's folder. It is downloaded if it lacks weights, or all `needed` patterns."""
    if weights.folder:
        return weights.folder
    snapshot = _snapshot(weights)
    if snapshot and any(any(snapshot.glob(pattern)) for pattern in needed or ["config.json"]):
        return snapshot
    download = neural_library("huggingface_hub").snapshot_download
    try:
        return Path(
            download(
                weights.name,
                revision=weights.revision or None,
                allow_patterns=_DOWNLOADED,
                ignore_patterns=["onnx/*", "openvino/*", "*_model.safetensors"],
            )
        )
    except Exception as error:  # the hub's errors have no common base
        raise ShapescopeError(_download_failure(weights, error)) from error


def version_of(weights: Weights) -> str:
    """Return a short id of the files. A cached revision may gain its pooling steps only later."""
    has_steps = (files_of(weights) / "modules.json").exists()
    return weights.revision[:12] + ("+" if has_steps else "")


def _download_failure(weights: Weights, error: Exception) -> str:
    cause = " ".join(str(error).split())[:240]
    if weights.revision:
        return (
            f"Revision {weights.revision[:12]} of '{weights}' is needed, but is not on this "
            "computer and could not be downloaded; check your network connection, or build the "
            f"study again with the revision that you have. ({cause})"
        )
    return (
        f"The model '{weights}' could not be loaded, as it is no folder and could not be "
        f"downloaded; check its name and your network connection. ({cause})"
    )


def _snapshot(weights: Weights) -> Path | None:
    hub = neural_library("huggingface_hub")
    try:
        neural_library("huggingface_hub.utils").validate_repo_id(weights.name)
    except ValueError as error:
        raise ShapescopeError(f"'{weights}' is neither a folder nor a hub name.") from error
    for name in _WEIGHTS:
        found = hub.try_to_load_from_cache(weights.name, name, revision=weights.revision or None)
        if isinstance(found, str) and _has_all_shards(Path(found).parent):
            return Path(found).parent
    return None


def _has_all_shards(folder: Path) -> bool:
    shards = [path.stem for path in folder.glob("model-*-of-*.safetensors")]
    if not shards:
        return (folder / _WEIGHTS[0]).exists()
    return shards[0].rpartition("-")[2].lstrip("0") == str(len(shards))


def _folder_hash(folder: Path) -> str:
    if not folder.is_dir():
        raise ShapescopeError(f"The model's folder {folder} is gone; put it back.")
    found = {path for pattern in _HASHED for path in folder.glob(pattern) if path.is_file()}
    digest = hashlib.sha256()
    try:
        for name in sorted(path.relative_to(folder).as_posix() for path in found):
            if not name.startswith((".", "checkpoint")):
                digest.update(f"{name!a} {file_digest(folder / name)}".encode())
    except OSError as error:
        raise ShapescopeError(f"The model cannot be read. {explain(error)}") from error
    return digest.hexdigest()


def file_digest(path: Path) -> str:
    """Return a file's SHA-256. It is read again only if it may have changed."""
    return _file_hash(path, file_stamp(path))


@lru_cache(256)
def _file_hash(path: Path, stamp: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
