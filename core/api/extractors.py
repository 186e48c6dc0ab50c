"""Extractors of one's own, embedding services, and the device of networks."""

from pathlib import Path

from ..errors import ShapescopeError
from ..media import plugin_files, plugins
from ..media.image.picture import Picture
from ..media.mesh.shape import Shape
from ..media.plugins import register
from ..media.pretrained.consent import allow_service, allowed_services, withdraw_service
from ..media.pretrained.devices import use_device
from ..media.sound.recording import Recording
from ..model.study import Study
from ..progress import SILENT, Progress
from .notes import issue_notes

__all__ = [
    "Picture",
    "Recording",
    "Shape",
    "allow_plugin",
    "allow_service",
    "allowed_plugins",
    "allowed_services",
    "load_plugin",
    "register",
    "run_plugin",
    "use_device",
    "withdraw_plugin",
    "withdraw_service",
]


def load_plugin(path: str | Path) -> None:
    """Run the Python file at `path`, so that its extractors register themselves.

    Until the program ends, it is run again whenever it has changed and its extractors are needed.
    """
    plugins.load_plugin(Path(path))


def run_plugin(study: Study, path: str | Path, *, progress: Progress = SILENT) -> Study:
    """Run the file at `path`, and return `study` with a space for each of its extractors.

    If the code gives other vectors than before, those stay as an earlier version. If it fails on
    any item, the error names the line and the item.
    """
    from ..build.engineering import own_extractors

    study, notes = own_extractors.run_plugin(study, Path(path), progress)
    issue_notes(notes)
    return study


def allow_plugin(path: str | Path) -> None:
    """Agree that studies on this computer may run the file at `path`, as it is now."""
    plugin_files.allow(Path(path))


def withdraw_plugin(path: str | Path) -> None:
    """No longer let studies run the file at `path`. Their spaces keep their vectors."""
    resolved = Path(path).expanduser().resolve()
    if resolved not in allowed_plugins():
        raise ShapescopeError(f"{resolved} is not among the allowed files; check the path.")
    plugin_files.set_agreement(resolved, None)


def allowed_plugins() -> list[Path]:
    """Return the files of extractors that studies may run on this computer."""
    return [*map(Path, plugin_files.allowed_plugins())]
