"""Which styles a run of Word's text has, from its own properties and those that it inherits."""

from functools import cache
from typing import Any

_OFF = ("0", "false", "off", "baseline", "none")
_MEANINGFUL = ("vanish", "strike", "dstrike", "vertAlign", "numPr", "caps", "highlight")


def name_of(element: Any) -> str:
    """Return the tag without its namespace, which differs in strict documents."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Any, name: str = "val") -> str | None:
    """Return an attribute of any namespace, or None if it or the element is missing."""
    items = () if element is None else element.items()
    return next((value for key, value in items if key.rpartition("}")[2] == name), None)


def _stated(properties: Any) -> dict[str, str]:
    """Return the properties that can change a meaning. One that is switched off is empty."""
    stated = {}
    for element in () if properties is None else properties:
        if (name := name_of(element)) in _MEANINGFUL:
            value = attribute(element) or "on"
            stated[name] = "" if value in _OFF else value
    return stated


class Styles:
    """The styles of a document, from the `root` of its styles part."""

    def __init__(self, root: Any) -> None:
        self._styles = {attribute(each, "styleId"): each for each in root.iterfind("{*}style")}
        self._defaults = {
            attribute(style, "type"): name
            for name, style in self._styles.items()
            if attribute(style, "default") in ("1", "true", "on")
        }
        self._base = _stated(root.find("{*}docDefaults/{*}rPrDefault/{*}rPr"))
        self._of_style = cache(self._inherited)

    def _inherited(self, name: str | None, kind: str) -> dict[str, str]:
        """Return the properties that a style switches on, itself or by those it is based on."""
        stated: dict[str, str] = {}
        seen = set()
        name = name or self._defaults.get(kind)
        while name in self._styles and name not in seen:
            seen.add(name)
            style = self._styles[name]
            stated = _stated(style.find("{*}pPr")) | _stated(style.find("{*}rPr")) | stated
            name = attribute(style.find("{*}basedOn"))
        return {key: value for key, value in stated.items() if value}

    def of_paragraph(self, paragraph: Any) -> dict[str, str]:
        found = self._base
        if (table := next(paragraph.iterancestors("{*}tbl"), None)) is not None:
            properties = next(table.iterchildren("{*}tblPr"), table)
            found = found | self._of_style(attribute(properties.find("{*}tblStyle")), "table")
        return found | self._of_style(attribute(paragraph.find("{*}pPr/{*}pStyle")), "paragraph")

    def of_run(self, run: Any, inherited: dict[str, str]) -> dict[str, str]:
        """A run in an equation has two sets of properties."""
        for own in run.iterchildren("{*}rPr"):
            style = self._of_style(attribute(own.find("{*}rStyle")), "character")
            inherited = inherited | style | _stated(own)
        return inherited
