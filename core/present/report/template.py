"""Filling the page's template, with its style and its script inlined."""

import base64
import hashlib
from importlib import resources

from ...tables.writing import shown
from ..colours import LIGHT
from ..glossary import GLOSSARY
from ..tokens import MOTION_MILLISECONDS, RADIUS, TYPEFACE

_SCRIPTS = ("data.js", "viewer.js", "maps.js", "items.js", "talk.js")


def _source(name: str) -> str:
    return resources.files("shapescope.resources").joinpath("report", name).read_text("utf-8")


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
        radius=RADIUS,
        motion=MOTION_MILLISECONDS,
        glossary=GLOSSARY,
        style=_source("page.css") + _source("explore.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **values,
    )
