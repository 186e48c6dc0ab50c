"""Web pages, parsed as a browser does, without running or fetching anything."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ....decoding import checked_encoding
from ....errors import ItemError, TableError
from .document import Document, joined
from .plain import read_plain

_DECLARATION = re.compile(
    rb"<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*[\"']?([\w-]+)", re.IGNORECASE
)
# What browsers take these names to mean, by the WHATWG's Encoding Standard.
_SUPERSETS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
# XHTML may close any element so, which to an HTML parser leaves it open to the end of the page.
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-z]\w*)((?:\s[^<>]*)?)/>")
_UNSEEN = (
    "script, style, noscript, template, iframe, noembed, noframes, svg, canvas, audio, video, "
    "select, textarea, rt, rp, annotation, dialog:not([open]), [hidden]:not([hidden=until-found])"
)
_HIDING_STYLE = re.compile(r"(^|[;\s])(display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_NAVIGATION = (
    "nav, [role=navigation], [role=banner], [role=contentinfo], [role=search], [aria-hidden=true], "
    "#nav, #navigation, #sidebar, #footer, .nav, .navbar, .navigation, .navheader, .navfooter, "
    ".breadcrumb, .breadcrumbs, .headerlink, body > .footer, "
    "[role=doc-noteref], [role=doc-backlink], sup > a[href^='#']"
)
_MAIN = "main, [role=main]"
_CONTENT = f"{_MAIN}, article"
_PARAGRAPHS = (
    "address article aside blockquote caption center dd details div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main ol p pre section summary table "
    "tr ul"
)
_BEFORE = {"br": "\n", "td": "\t", "th": "\t", "button": " "}
_AROUND = dict.fromkeys(_PARAGRAPHS.split(), "\n\n")


def read_html(data: bytes, given: str | None) -> Document:
    """Return the page's title and what it shows, without its site's navigation."""
    from selectolax.lexbor import LexborHTMLParser

    source = _decoded(data, given)
    page = LexborHTMLParser(_SELF_CLOSED.sub(r"<\1\2></\1>", source.pages[0]))
    text = joined(_paragraphs(page.body)) if page.body else ""
    if not text:
        raise ItemError("it has no text of its own; if scripts fill it, save it from a browser")
    title = page.css_first("head > title")
    heading = joined([" ".join(title.text().split())]) if title else ""
    if not text.startswith(heading):
        text = f"{heading}\n\n{text}"
    return source._replace(pages=[text])


def _decoded(data: bytes, given: str | None) -> Document:
    """Unicode overrules the page's declaration, which editors leave as it is when they convert."""
    if declaration := _DECLARATION.search(data):
        with suppress(TableError):
            name = checked_encoding(declaration[1].decode())
            if not name.startswith("utf"):
                return read_plain(data, _SUPERSETS.get(name, name))._replace(note="")
    return read_plain(data, given)


def _paragraphs(body: Any) -> list[str]:
    unseen = {node.mem_id for node in body.css(_UNSEEN)}
    unseen |= {
        node.mem_id
        for node in body.css("[style]")
        if _HIDING_STYLE.search(node.attributes["style"] or "")
    }
    # Some pages hide all of themselves until a script has run.
    unseen.discard(body.mem_id)
    left_out = unseen | {node.mem_id for node in _navigation(body)}
    mains = body.css(_MAIN)
    text = "".join(_strings(mains[0], left_out)).strip() if len(mains) == 1 else ""
    text = text or "".join(_strings(body, left_out))
    return [paragraph.strip() for paragraph in text.split("\n\n")]


def _navigation(body: Any) -> list[Any]:
    """Return the elements that belong to the site, and not to this page."""
    within = f":is({_CONTENT}, section) :is(header, footer, aside)"
    own = {node.mem_id for node in body.css(within)}
    # A header with a heading and no link is a document's title block.
    own |= {node.mem_id for node in body.css("header:has(h1):not(:has(a))")}
    own.add(body.mem_id)
    found = body.css(f"{_NAVIGATION}, header, footer, aside:not([role]), [role=complementary]")
    return [node for node in found if node.mem_id not in own and not node.css_first(_CONTENT)]


def _strings(root: Any, left_out: set[int]) -> Iterator[str]:
    """Yield texts and the breaks between them. Unclosed tags nest too deeply for recursion."""
    pending: list[Any] = [root]
    after_space = True
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            text = node
        elif node.is_text_node:
            text = re.sub(r"\s+", " ", node.text_content)
            text = text.lstrip() if after_space else text
        elif not node.is_element_node or node.mem_id in left_out:
            continue
        elif node.tag == "pre":
            for line_break in node.css("br"):
                line_break.replace_with("\n")
            text = f"\n\n{node.text()}\n\n"
        else:
            after = _AROUND.get(node.tag, "")
            text = _BEFORE.get(node.tag, after)
            pending += [after, *reversed(list(node.iter(include_text=True)))]
        if text:
            after_space = text[-1].isspace()
            yield text
