"""Extractors of one's own, embedding services, and the device of networks."""

from pathlib import Path

from ..media import plugins
from ..media.image.picture import Picture
from ..media.mesh.shape import Shape
from ..media.plugins import register
from ..media.pretrained.consent import allow_service, allowed_services, withdraw_service
from ..media.pretrained.devices import use_device
from ..media.sound.recording import Recording

__all__ = [
    "Picture",
    "Recording",
    "Shape",
    "allow_service",
    "allowed_services",
    "load_plugin",
    "register",
    "use_device",
    "withdraw_service",
]


def load_plugin(path: str | Path) -> None:
    """Run the Python file at `path`, so that its extractors register themselves."""
    plugins.load_plugin(Path(path))
