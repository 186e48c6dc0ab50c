"""The built-in descriptors of images."""

from .colour import COLOUR_MOMENTS, COLOURS, LAYOUT
from .pooled import POOLED_EDGES
from .texture import GIST, HOG, LBP

BUILT_IN = {
    each.name: each for each in (POOLED_EDGES, HOG, GIST, LBP, LAYOUT, COLOUR_MOMENTS, COLOURS)
}
