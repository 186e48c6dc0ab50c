"""Bytes as text."""

import codecs

from .errors import TableError
from .wording import Note

# What systems save text in today. Offered DOS's and the old Mac's too, chardet misreads more.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1258))),
    *("gb18030", "big5", "euc-jp", "iso-2022-jp", "koi8-r"),
)
_STRAY_NULS = 0.002  # of the characters; random bytes have twice as many
_KNOWN_AS = {"cp932": "Shift-JIS (cp932)", "big5hkscs": "Big5", "euc_jis_2004": "EUC-JP"}


def find_encoding(data: bytes, given: str | None = None) -> tuple[str, list[str]]:
    """Return the encoding's name, and a note that names it unless it is UTF-8."""
    import chardet

    name = (
        given
        or (chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"])
    )
    name = checked_encoding(name or "utf-8")
    if name in ("utf-8", "utf-8-sig", "ascii"):
        return "utf-8-sig", []
    title = _KNOWN_AS.get(name, name.upper().replace("CP125", "Windows-125"))
    return name, [f"Read as {title}." if given else Note(f"Read as {title}, a guess.", "encoding")]


def checked_encoding(name: str) -> str:
    """Return Python's name for the encoding."""
    try:
        "a".encode(name)  # a codec such as base64 is no encoding of text
    except (LookupError, ValueError) as error:
        raise TableError(
            f"there is no encoding '{name}'; give one such as cp1252", option="encoding"
        ) from error
    return codecs.lookup(name).name


def decode(data: bytes, encoding: str) -> str:
    try:
        decoded = data.decode(encoding)
    except UnicodeError as error:
        raise TableError(
            f"it is not all {encoding.removesuffix('-sig')}; give its encoding, or save as UTF-8",
            option="encoding",
        ) from error
    return checked_text(decoded)


def checked_text(text: str) -> str:
    """Return the text, unless it has NUL characters, as binary files do."""
    if not (count := text.count("\0")):
        return text
    if count > _STRAY_NULS * len(text) + 1:
        raise TableError("it is not text, nor in a known format; save it in UTF-8")
    line = text.count("\n", 0, text.index("\0")) + 1
    raise TableError(f"line {line} has a NUL character, which is no text; remove it")
