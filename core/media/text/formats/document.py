"""What a reader returns, and the form that its text has."""

import re
from collections.abc import Iterable
from typing import NamedTuple

# Control characters, soft hyphens and zero-width spaces would split the words that they are in.
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ufffe\uffff]")
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}


class Document(NamedTuple):
    """The text of each page. A format that has no pages gives one, and is not `paged`."""

    pages: list[str]
    paged: bool = False
    note: str = ""


def joined(paragraphs: Iterable[str]) -> str:
    """Return the paragraphs as they read, with one blank line between them."""
    text = _INVISIBLE.sub("", "\n\n".join(paragraphs)).replace("\xa0", " ")
    for ligature, letters in _LIGATURES.items():
        text = text.replace(ligature, letters)
    lines = "\n".join(line.rstrip() for line in text.splitlines())
    return re.sub(r"\n{3,}", "\n\n", lines).strip()
