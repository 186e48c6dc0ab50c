"""Every kind of transform. A new one needs its class, and a line here."""

from ..model.transform import Transform
from .fuse.transform import Fuse
from .join.transform import Join
from .learn.transform import Learn
from .prune.transform import Prune
from .shrink.transform import Shrink

TRANSFORMS: list[type[Transform]] = [
    Prune,
    Shrink,
    Learn,
    Fuse,
    Join,
]
