"""Which elements a web page hides on a wide screen, by the styles that are in its own file."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_SCREEN_PIXELS = 1280
_HIDING = {
    "display": ("none",),
    "visibility": ("hidden", "collapse"),
    "content-visibility": ("hidden",),
}
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->|<!\[CDATA\[|\]\]>", re.DOTALL)
_TOKEN = re.compile(r"""(?:"[^"\n]*"|'[^'\n]*'|\\.|[^{};])++|[{};]""")
_DECLARATION = re.compile(
    rf"(?:^|[;\s])({'|'.join(_HIDING)})\s*:\s*([\w-]+)[^;!]*(!\s*important)?", re.IGNORECASE
)
_SELECTOR = re.compile(r"(?:\([^()]*\)|\[[^\]]*\]|[^,])++")
_WIDTH = re.compile(
    r"\(\s*(?:(min|max)-width\s*:|width\s*([<>])=?)\s*(\d+(?:\.\d+)?)(px|r?em)\s*\)"
)
Specificity = tuple[int, int, int]
_BUILT_IN, _INLINE = (-1, 0, 0), (2**30, 0, 0)


def hidden_elements(page: Any) -> set[int]:
    """Return the `mem_id` of each element for which a hiding value wins the cascade."""
    winners: dict[tuple[int, str], tuple[tuple[bool, Specificity], bool]] = {}
    for nodes, specificity, declarations in _styles(page):
        for name, value, important in _DECLARATION.findall(declarations.lower()):
            weight = (bool(important), specificity)
            for key in ((node.mem_id, name) for node in nodes):
                if key not in winners or weight >= winners[key][0]:
                    winners[key] = weight, value in _HIDING[name]
    return {element for (element, _), (_, hides) in winners.items() if hides}


def _styles(page: Any) -> Iterator[tuple[list[Any], Specificity, str]]:
    """Yield some elements and declarations for them, in the order of the cascade."""
    from selectolax.lexbor import SelectolaxError

    yield page.css("[hidden]:not([hidden=until-found])"), _BUILT_IN, "display: none"
    rules = [
        rule
        for sheet in page.css("style:not(noscript style)")
        if _applies(sheet.attributes.get("media") or "")
        for rule in _rules(sheet.text())
    ]
    lists = (node.attributes["class"] or "" for node in (page.css("[class]") if rules else ()))
    classes = set(" ".join(lists).lower().split())
    for selectors, declaration in rules:
        for selector in _SELECTOR.findall(selectors):
            if _may_match(selector, classes):
                with suppress(SelectolaxError):  # a browser, too, passes over an unknown one
                    yield page.css(selector.strip()), _specificity(selector), declaration
    for node in page.css("[style]"):
        yield [node], _INLINE, node.attributes["style"] or ""


def _may_match(selector: str, classes: set[str]) -> bool:
    """Return False if the page's `classes` rule the selector out, which saves a slow search."""
    if re.search("::|:(before|after|first-l)", selector):
        return False
    needed = re.findall(r"\.([\w-]+)", re.split(r"[(\[]", selector.lower())[0])
    return "\\" in selector or classes.issuperset(needed)


def _rules(sheet: str) -> Iterator[tuple[str, str]]:
    """Yield each declaration that bears on hiding, after the selectors that it is for."""
    blocks: list[str | None] = [""]  # the selectors of each open block, or None if it is unused
    text = ""
    for token in _TOKEN.findall(_COMMENT.sub("", sheet) + ";"):
        if token == "{":
            blocks.append(_nested(blocks[-1], text))
        elif token in ";}":
            if (selectors := blocks[-1]) and _DECLARATION.match(text):
                yield selectors, text
            if token == "}" and len(blocks) > 1:
                blocks.pop()
        text = "" if token in "{};" else token.strip()


def _nested(outer: str | None, heading: str) -> str | None:
    if outer is None:
        return None
    if heading.lower().startswith("@media"):
        return outer if _applies(heading[len("@media") :]) else None
    if heading.startswith("@"):
        return outer if re.match(r"@layer|@supports(?!\s*not)", heading, re.IGNORECASE) else None
    if not outer:
        return heading
    inner = (each if "&" in each else f"& {each}" for each in _SELECTOR.findall(heading))
    return ",".join(inner).replace("&", f":is({outer})")


def _applies(media: str) -> bool:
    """Return whether a media query holds. Of its features, only the width can hold."""

    def verdict(width: re.Match[str]) -> str:
        pixels = float(width[3]) * (1 if width[4] == "px" else 16)
        is_least = width[1] == "min" or width[2] == ">"
        return " all " if (pixels <= _SCREEN_PIXELS) == is_least else " none "

    for query in _WIDTH.sub(verdict, media.lower()).split(","):
        words = set(query.split())
        if (words <= {"not", "only", "and", "all", "screen"}) != ("not" in words):
            return True
    return False


def _specificity(selector: str) -> Specificity:
    selector = re.sub(r":where\([^()]*\)|:(not|is|has)\b", "", selector)
    selector = re.sub(r"\[[^\]]*\]", ".attribute", selector)
    classes = selector.count(".") + selector.count(":")
    return selector.count("#"), classes, len(re.findall(r"(?:^|[\s>+~(])[a-zA-Z]", selector))
