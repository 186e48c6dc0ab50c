"""What a reader returns, and the form that its text has."""

import hashlib
import re
from collections.abc import Iterable
from typing import NamedTuple

# Control characters, soft hyphens and zero-width spaces would split the words that they are in.
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufdd0-\ufdef\ufeff\ufffe\uffff]")
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}

# A reader puts these around a stretch of text, and `joined` spells them out. They are code points
# that Unicode keeps for a program's own use.
RAISED = ("\ufdd0", "\ufdd1")
LOWERED = ("\ufdd2", "\ufdd3")
STRUCK = ("\ufdd4", "\ufdd5")
APART = "\ufdd6"  # a space, if letters or digits would otherwise run together here
_SPELLINGS = (
    ("\ufdd1\ufdd0|\ufdd3\ufdd2|\ufdd5\ufdd4", ""),
    (r"(?<=\d)\ufdd0(?=[-+−\d])", "^"),
    (r"(?<=\d)\ufdd2(?=[-+−\d])", "_"),
    (r"(?<=\d)[\ufdd1\ufdd3](?=\d)|(?<=\w)\ufdd6+(?=\w)", " "),
    (r"\ufdd4(\s*+)([^\ufdd4\ufdd5]*[^\s\ufdd4\ufdd5])(\s*)\ufdd5", r"\1~~\2~~\3"),
)


class Document(NamedTuple):
    """The text of each page. A format that has no pages gives one, and is not `paged`.

    `unread` is a `fingerprint` that covers all that the text leaves out, such as pictures. It is
    empty only if the reader knows that the file holds nothing but this text.
    """

    pages: list[str]
    paged: bool = False
    note: str = ""
    unread: str = ""


def fingerprint(parts: Iterable[bytes]) -> str:
    whole = hashlib.sha256()
    for part in parts:
        whole.update(hashlib.sha256(part).digest())
    return whole.hexdigest()[:32]


def joined(paragraphs: Iterable[str]) -> str:
    """Return the paragraphs as they read, with one blank line between them."""
    text = "\n\n".join(paragraphs)
    if re.search("[\ufdd0-\ufdd6]", text):
        for marks, spelling in _SPELLINGS:
            text = re.sub(marks, spelling, text)
    text = _INVISIBLE.sub("", text).replace("\xa0", " ")
    for ligature, letters in _LIGATURES.items():
        text = text.replace(ligature, letters)
    lines = "\n".join(line.rstrip() for line in text.splitlines())
    return re.sub(r"\n{3,}", "\n\n", lines).strip()
