"""Web pages, parsed as a browser does, without running or fetching anything."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ....decoding import checked_encoding
from ....errors import ItemError, TableError
from .document import APART, LOWERED, RAISED, STRUCK, Document, fingerprint, joined
from .plain import read_plain
from .style_sheets import hidden_elements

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
    "datalist, option:not([selected]), del, rt, rp, annotation, annotation-xml, dialog:not([open])"
)
_PANELS = "[role=tabpanel], .tab-pane, .tabcontent, .tab-panel, .collapse, .accordion-content"
_DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]"
_NAVIGATION = (
    "nav, [role=navigation], [role=banner], [role=contentinfo], [role=search], "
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
_AROUND = {
    **dict.fromkeys(_PARAGRAPHS.split(), ("\n\n", "\n\n")),
    **dict.fromkeys(("td", "th"), ("\t", "")),
    **dict.fromkeys(("s", "strike"), STRUCK),
    **dict.fromkeys(("input", "option", "textarea", "mfrac", "mtd", "mroot"), (APART, APART)),
    "br": ("\n", ""),
    "button": (" ", ""),
    "sup": RAISED,
    "sub": LOWERED,
    "msqrt": ("√(", ")"),
}
_BETWEEN = {"mfrac": "/", "msup": "^", "msub": "_", "msubsup": "_^"}
_UNWRITTEN_INPUTS = (
    "hidden",
    "password",
    "checkbox",
    "radio",
    "submit",
    "button",
    "reset",
    "image",
)
# These elements, without attributes, show their text and nothing more.
_PLAIN = "html head title body main article section div span p br h1 h2 h3 h4 h5 h6"


def read_html(data: bytes, given: str | None) -> Document:
    """Return the page's title and what it shows, without its site's navigation."""
    from selectolax.lexbor import LexborHTMLParser

    source = _decoded(data, given)
    page = LexborHTMLParser(_SELF_CLOSED.sub(r"<\1\2></\1>", source.pages[0]))
    text = joined(_paragraphs(page)) if page.body else ""
    if not text:
        raise ItemError("it has no text of its own; if scripts fill it, save it from a browser")
    title = page.css_first("head > title")
    heading = joined([" ".join(title.text().split())]) if title else ""
    if not text.startswith(heading):
        text = f"{heading}\n\n{text}"
    return source._replace(pages=[text], unread=_unread(page))


def _decoded(data: bytes, given: str | None) -> Document:
    """Decode the page. Unicode overrules its declaration, which editors often leave stale."""
    if declaration := _DECLARATION.search(data):
        with suppress(TableError):
            name = checked_encoding(declaration[1].decode())
            if not name.startswith("utf"):
                return read_plain(data, _SUPERSETS.get(name, name))._replace(note="")
    return read_plain(data, given)


def _unread(page: Any) -> str:
    """Return a fingerprint of the page's markup, unless it has only plain prose."""
    plain_tags = set(_PLAIN.split())
    # What lies beside the main content is not read.
    main = page.css_first("main")
    is_plain = not main or main.text(strip=True) == page.body.text(strip=True)
    ignored = []
    for node in page.root.traverse(include_text=True):
        if node.is_comment_node or node.tag == "meta":
            ignored.append(node)
        elif is_plain and node.is_element_node:
            is_plain = node.tag in plain_tags and set(node.attributes) <= {"lang", "xmlns"}
    if is_plain:
        return ""
    for node in ignored:
        node.decompose()
    markup = page.root.html
    if not page.css_first("pre, textarea"):
        markup = " ".join(markup.split())
    return fingerprint([markup.encode()])


def _paragraphs(page: Any) -> list[str]:
    body = page.body
    unseen = {node.mem_id for node in body.css(_UNSEEN)} | (hidden_elements(page) - _panels(body))
    # Some pages hide all of themselves until a script has run.
    unseen.discard(body.mem_id)
    left_out = unseen | {node.mem_id for node in _navigation(body)}
    dialogs = {node.mem_id for node in body.css(_DIALOGS) if not node.css_first(_CONTENT)}
    mains = [node for node in body.css(_MAIN) if not _is_within(node, unseen)]
    text = "".join(_strings(mains[0], left_out | dialogs)).strip() if len(mains) == 1 else ""
    text = text or "".join(_strings(body, left_out | dialogs)).strip()
    text = text or "".join(_strings(body, left_out))
    return [paragraph.strip() for paragraph in text.split("\n\n")]


def _is_within(node: Any, elements: set[int]) -> bool:
    while node and node.mem_id not in elements:
        node = node.parent
    return bool(node)


def _panels(body: Any) -> set[int]:
    """Return the closed tabs and sections, which a reader opens with one click."""
    controls = body.css("[aria-controls]:is([role=tab], [aria-expanded]):not([aria-haspopup])")
    names = {name for node in controls for name in (node.attributes["aria-controls"] or "").split()}
    opened = [node for node in body.css("[id]") if node.id in names] if names else []
    dialogs = {node.mem_id for node in body.css(_DIALOGS)}
    return {node.mem_id for node in [*body.css(_PANELS), *opened]} - dialogs


def _navigation(body: Any) -> list[Any]:
    """Return the elements that belong to the site, and not to this page."""
    within = f":is({_CONTENT}, section) :is(header, footer, aside)"
    own = {node.mem_id for node in body.css(within)}
    # A header with a heading and no link is a document's title block.
    own |= {node.mem_id for node in body.css("header:has(h1):not(:has(a))")}
    own.add(body.mem_id)
    found = body.css(f"{_NAVIGATION}, header, footer, aside:not([role]), [role=complementary]")
    found += _aria_hidden(body)
    return [node for node in found if node.mem_id not in own and not node.css_first(_CONTENT)]


def _aria_hidden(body: Any) -> list[Any]:
    """Return what is kept from screen readers, except a page that lies under a dialog."""
    marked = body.css("[aria-hidden=true]")
    if not marked:
        return []
    has_dialog = body.css_first(f":is({_DIALOGS}):not([aria-hidden=true], [hidden])")
    whole = len(body.text(strip=True))

    def is_page(node: Any) -> bool:
        if has_dialog and (node.parent.mem_id == body.mem_id or node.css_first("p")):
            return not node.css_matches(_DIALOGS)
        return bool(node.css_first("h1")) or 2 * len(node.text(strip=True)) > whole

    panels = _panels(body)
    return [node for node in marked if node.mem_id not in panels and not is_page(node)]


def _strings(root: Any, left_out: set[int]) -> Iterator[str]:
    """Yield texts and the breaks between them. Unclosed tags nest too deeply for recursion."""
    pending: list[tuple[Any, bool]] = [(root, False)]
    after_space = True
    while pending:
        node, keeps_spaces = pending.pop()
        if isinstance(node, str):
            text = node
        elif node.is_text_node and keeps_spaces:
            text = node.text_content
        elif node.is_text_node:
            text = re.sub(r"\s+", " ", node.text_content)
            text = text.lstrip() if after_space else text
        elif not node.is_element_node or node.mem_id in left_out:
            continue
        else:
            tag = node.tag
            text, after = _AROUND.get(tag, ("", ""))
            keeps_spaces |= tag == "pre"
            pending += [(each, keeps_spaces) for each in (after, *reversed(_contents(node, tag)))]
        if text:
            after_space = text[-1].isspace()
            yield text


def _contents(node: Any, tag: str) -> list[Any]:
    """Return an element's children, a field's value, or a formula's parts with their signs."""
    if tag == "input":
        kind = (node.attributes.get("type") or "").lower()
        return [] if kind in _UNWRITTEN_INPUTS else [node.attributes.get("value") or ""]
    if tag not in _BETWEEN:
        return list(node.iter(include_text=True))
    contents = []
    for sign, part in zip(["", *_BETWEEN[tag]], node.iter()):
        contents += [sign, "(", part, ")"] if len(list(part.iter())) > 1 else [sign, part]
    return [*contents, APART]
