"""The built-in descriptors of meshes."""

from .depth import DEPTH, DEPTH_GRADIENTS, SILHOUETTE
from .distributions import A3, CORDS, D2, MOMENTS, SHELLS
from .edge_pairs import EDGE_PAIRS
from .grids import EGI, VOXEL, VOXEL_FOURIER
from .harmonics import RAY, SHELL_HARMONICS
from .pooled import POOLED_SURFLETS, POOLED_VIEWS
from .sprh import SPRH, SPRH_UNSIGNED

BUILT_IN = {
    descriptor.name: descriptor
    for descriptor in (
        POOLED_VIEWS,
        POOLED_SURFLETS,
        DEPTH_GRADIENTS,
        EDGE_PAIRS,
        DEPTH,
        SILHOUETTE,
        RAY,
        SPRH,
        SPRH_UNSIGNED,
        SHELL_HARMONICS,
        VOXEL,
        VOXEL_FOURIER,
        CORDS,
        EGI,
        MOMENTS,
        D2,
        A3,
        SHELLS,
    )
}
