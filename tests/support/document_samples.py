"""Small PDF and Word files, written from their parts."""

import zipfile

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'
)
PICTURE = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID {} EI Q "


def text_at(x, y, text, font="F 12"):
    return f"BT /{font} Tf {x} {y} Td ({text}) Tj ET "


def pdf(*pages, annotations="", date="2020"):
    """Return a PDF whose pages have these content streams, and the fonts F and B."""
    fonts = "/F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
    fonts += "/B<</Type/Font/Subtype/Type1/BaseFont/Helvetica-Bold>>"
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    is_form = "/Widget" in annotations
    form = f"/AcroForm<</Fields[4 0 R]/DR<</Font<<{fonts}>>>>>>" if is_form else ""
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{form}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        f"<</CreationDate(D:{date})>>",
        f"<</Type/Annot{annotations}>>",
    ]
    for content in pages:
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {len(objects) + 2} 0 R"
            f"/Resources<</Font<<{fonts}>>>>{'/Annots[4 0 R]' if annotations else ''}>>"
        )
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Info 3 0 R>>\n%%EOF".encode("latin-1")


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"


def word(body, files=None, **parts):
    """Return the files of a Word document. Each of the `parts` is an XML part's content."""
    parts["document"] = f"<w:body>{body}</w:body>"
    trees = {f"word/{n}.xml": f"<w:{n} {NAMESPACES}>{xml}</w:{n}>" for n, xml in parts.items()}
    return trees | (files or {})


def save(path, content):
    """Write bytes, a text, or an archive of files by their names."""
    if isinstance(content, dict):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, each in content.items():
                archive.writestr(name, each)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
