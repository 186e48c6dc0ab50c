"""The manual, shown from its Markdown pages, which are installed with the package."""

import re
from itertools import pairwise
from pathlib import Path
from string import Template
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QLineEdit, QTextBrowser, QWidget

from shapescope.core.present.tokens import GAP, TYPE

from ..theme import colours
from ..widgets.controls import button, column, row

FOLDER = Path(__file__).parents[2] / "docs"
CONTENTS = "index.md"
_TEXT_WIDTH = 820
_STYLE = Template("""
    body { font-size: ${large}px; }
    h1, h2, h3 { font-weight: 600; margin-top: 24px; }
    p, li { line-height: 125%; }
    a { color: $accent; text-decoration: none; }
    strong, th { font-weight: 600; }
    pre { white-space: pre-wrap; }
    code { font-size: ${body}px; }
    table { border-collapse: collapse; margin: 8px 0; }
    th, td { border-bottom: 1px solid $line; padding: 6px 16px 6px 0; }
    th { text-align: left; }
    td.code { background-color: $ground; border: none; padding: 10px; }
""")


def page_for(view: str) -> str:
    """Return the place in the manual that explains a workspace, or "stage"."""
    heading = {"judge": "judging", "stage": "the-stage"}.get(view, view)
    return f"reference/window.md#{heading}"


def to_html(markdown: str) -> str:
    """Return the page, with the anchors that code forges and the site give to its headings."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = parser.parse(markdown)
    for opening, title in pairwise(tokens):
        if opening.type == "heading_open":
            opening.attrSet("id", re.sub(r"[^\w\- ]", "", title.content.lower()).replace(" ", "-"))
    html = parser.renderer.render(tokens, parser.options, {})
    # Qt pads only the cells of tables.
    html = html.replace("<pre>", '<table width="100%"><tr><td class="code"><pre>')
    html = html.replace("\n</code></pre>", "</code></pre></td></tr></table>")
    return f"<body>{html}</body>"


class Pages(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(self.Shape.NoFrame)
        self.setOpenLinks(False)
        self.anchorClicked.connect(self._follow)
        self.document().setDocumentMargin(3 * GAP)
        self.document().setDefaultStyleSheet(_STYLE.substitute(colours | TYPE))

    def _follow(self, link: QUrl) -> None:
        target = self.source().resolved(link)
        if not target.isLocalFile():
            QDesktopServices.openUrl(target)
        elif Path(target.toLocalFile()).is_file():
            self.turn_to(target)

    def turn_to(self, target: QUrl) -> None:
        self.setSource(target, QTextDocument.ResourceType.HtmlResource)

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        path = Path(self.source().resolved(QUrl(name)).toLocalFile())
        if kind != QTextDocument.ResourceType.ImageResource.value:
            text = path.read_text("utf-8")
            return to_html(text if path.suffix == ".md" else f"```\n{text}\n```")
        picture = QImage(str(path))
        ratio = self.devicePixelRatio()
        width = round(min(picture.width(), _TEXT_WIDTH) * ratio)
        picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(ratio)
        return picture


class Manual(QDialog):
    """It stays open beside the window, so that a guide can be followed."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("The manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.pages = Pages()
        self.back = button("Back", self.pages.backward, role="link")
        self.back.setEnabled(False)
        self.pages.backwardAvailable.connect(self.back.setEnabled)
        self.contents = button("Contents", lambda: self.turn_to(CONTENTS), role="link")
        self.wanted = QLineEdit()
        self.wanted.setPlaceholderText("Find in this page")
        self.wanted.returnPressed.connect(self._find_next)
        bar = row(self.back, self.contents, None, self.wanted, margin=GAP)
        self.setLayout(column(bar, (self.pages, 1), gap=0))
        self.resize(_TEXT_WIDTH + 9 * GAP, 680)

    def turn_to(self, place: str) -> None:
        self.pages.turn_to(QUrl.fromLocalFile(f"{FOLDER}/").resolved(QUrl(place)))

    def _find_next(self) -> None:
        if not self.pages.find(self.wanted.text()):
            self.pages.moveCursor(self.pages.textCursor().MoveOperation.Start)
            self.pages.find(self.wanted.text())


def show_manual(parent: QWidget, place: str) -> None:
    manual = parent.findChild(Manual) or Manual(parent)
    manual.show()
    manual.raise_()
    manual.turn_to(place)
