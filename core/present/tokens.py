"""The typeface, sizes and timing that the window, figures and the report share.

Their colours are in `colours.py`.
"""

from importlib import resources

TYPEFACE = "Inter"
FONT_FILES = [
    str(resources.files("shapescope.resources") / f"Inter-{weight}.ttf")
    for weight in ("Regular", "SemiBold")
]

# Sizes of type, in pixels.
TYPE = {"small": 11, "body": 12, "large": 14, "headline": 20, "title": 30}
GAP = 8  # every margin and spacing is this, half of it, or a multiple
RADIUS = 6
MOTION_MILLISECONDS = 200
