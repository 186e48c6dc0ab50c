"""The demo study."""

from dataclasses import replace
from pathlib import Path

from platformdirs import user_cache_path

from ..errors import StudyError
from ..journal import discard_journal
from ..media.registry import MESH
from ..model.study import Study
from ..progress import SILENT, Progress
from ..storage.folder import StudyFolder
from .annotations.labelling import FOLDERS
from .building import build
from .tour import tour

_QUICK_DESCRIPTORS = ("shells", "d2", "a3")
_FIRST_MESHES_PER_CLASS = 5


def demo_path() -> Path:
    """Return where the window keeps the demo between runs."""
    return user_cache_path("shapescope") / "demo"


def _with_meshes(folder: StudyFolder, progress: Progress, **size: int) -> Study:
    """Load the study, and generate its meshes if needed. The caller holds the folder's lock."""
    from ..media.mesh.demo.synthetic import write_collection

    study = folder.load_or_start()
    meshes = folder.path / "meshes"
    if len(study.collection) and not study.collection.synthetic:
        raise StudyError(f"{folder.path} holds another study; name a new folder.")
    if not (study.spaces and study.collection.is_in(meshes)):
        progress = progress.part(0, 1, "Generating synthetic meshes")
        write_collection(meshes, **size, progress=progress)
    return replace(study, collection=replace(study.collection, synthetic=True))


def first_look(folder: StudyFolder, progress: Progress = SILENT) -> Study:
    """Build a small, quick part of the demo, to show while `write_demo` makes the rest."""
    with folder.writing():
        study = _with_meshes(folder, progress.part(0, 0.3), per_class=_FIRST_MESHES_PER_CLASS)
    meshes = folder.path / "meshes"
    rest = progress.part(0.3, 1)
    quick = _QUICK_DESCRIPTORS
    return build(study, meshes, labels=FOLDERS, descriptors=quick, fuse=False, progress=rest).study


def write_demo(folder: StudyFolder, progress: Progress = SILENT) -> Study:
    """Generate the synthetic meshes inside the study's folder, and build them like any others."""
    with folder.writing():
        study = _with_meshes(folder, progress.part(0, 0.2))
        meshes = folder.path / "meshes"
        rest = progress.part(0.2, 0.97)
        study = build(study, meshes, labels=FOLDERS, cache=folder.cache, progress=rest).study
        study = replace(study, talk=study.talk or tour(study, progress.part(0.97, 1)))
        folder.save(study)
        discard_journal(folder.cache)
    return study


def saved_demo(folder: StudyFolder, progress: Progress = SILENT) -> Study:
    """Return the demo as it was saved. It is only built again if it is damaged or outdated."""
    study = folder.load(progress.quiet())
    collection = study.collection
    keys = {getattr(each, "key", "") for each in MESH.built_in.values()}
    is_current = all(recipe.version in keys for recipe in study.extracted.values())
    is_whole = collection.synthetic and collection.is_in(folder.path / "meshes")
    if study.talk and is_current and is_whole and not study.damaged:
        return study
    return write_demo(folder, progress)
