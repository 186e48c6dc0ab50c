"""Word's equations, written in one line."""

import re
from collections.abc import Callable
from typing import Any

from .document import APART
from .word_styles import attribute, name_of

# The sign that goes before each part of a construct.
_SIGNS = {"den": "/", "sub": "_", "sup": "^", "lim": "_"}
CONSTRUCTS = (
    *("f", "sSup", "sSub", "sSubSup", "sPre", "rad", "d", "nary", "func"),
    *("limLow", "limUpp", "m", "mr", "eqArr", "oMathPara"),
)


def linear(construct: Any, text_of: Callable[[Any], str]) -> str:
    """Return one of the `CONSTRUCTS` as it would be typed, such as `(a+b)/2` or `10^6`."""
    kind = name_of(construct)
    parts = [(name_of(each), text_of(each)) for each in construct]
    parts = [(name, text) for name, text in parts if text and not name.endswith("Pr")]
    texts = [text for _, text in parts]

    def sign(name: str, default: str) -> str:
        stated = attribute(construct.find(f"{{*}}{kind}Pr/{{*}}{name}"))
        return default if stated is None else stated

    if not parts:
        return ""
    if kind == "d":
        return sign("begChr", "(") + sign("sepChr", "|").join(texts) + sign("endChr", ")")
    if kind in ("m", "eqArr", "oMathPara"):
        return "; ".join(texts)
    if kind in ("mr", "func"):
        return " ".join(texts)
    if kind == "rad":
        root = f"√{_grouped(texts[-1])}" if len(texts) == 1 else f"√[{texts[0]}]({texts[-1]})"
        return root + APART
    written = sign("chr", "∫") if kind == "nary" else ""
    for name, text in parts:
        if name == "e" and kind in ("nary", "sPre"):
            written += f" {text}"
        else:
            written += _SIGNS.get(name, "") + _grouped(text)
    return (APART if kind == "f" else "") + written + APART


def _grouped(text: str) -> str:
    text = text.strip(APART)
    is_one_term = re.fullmatch(r"[-−]?[\d.,]+|[^\W\d]+|.|\([^()]*\)", text)
    return text if is_one_term else f"({text})"
