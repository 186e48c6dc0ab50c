"""Filling the page's template, with its style and its script inlined."""

import hashlib
from importlib import resources

from ...tables.writing import shown
from ..colours import LIGHT
from ..glossary import GLOSSARY
from ..tokens import MOTION_MILLISECONDS, RADIUS, TYPEFACE
from .embedding import as_base64

_SCRIPTS = ("data.js", "viewer.js", "maps.js", "items.js", "talk.js")
# The Latin letters of the window's fonts, made by `pyftsubset --flavor=woff --no-hinting
# --unicodes=20-17F,2010-2026,2212,2605,2713,2717 --layout-features=kern,tnum --name-IDs=0,1,2,13`.
_FONTS = {400: "Inter-Regular.woff", 600: "Inter-SemiBold.woff"}
_FOLDER = resources.files("shapescope.resources") / "report"


def _source(name: str) -> str:
    return (_FOLDER / name).read_text("utf-8")


def filled_page(**values: object) -> str:
    """Return the page. Its policy lets only our own script run, and lets nothing be fetched."""
    from jinja2 import Environment, FunctionLoader, StrictUndefined

    environment = Environment(
        loader=FunctionLoader(_source), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters["shown"] = shown
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    script = "\n".join(map(_source, _SCRIPTS))
    return environment.get_template("page.html").render(
        colours=LIGHT,
        typeface=TYPEFACE,
        fonts={weight: as_base64((_FOLDER / name).read_bytes()) for weight, name in _FONTS.items()},
        radius=RADIUS,
        motion=MOTION_MILLISECONDS,
        glossary=GLOSSARY,
        style=_source("page.css") + _source("explore.css"),
        script=script,
        script_hash=as_base64(hashlib.sha256(script.encode()).digest()),
        **values,
    )
