"""Questions that come as tagged or keyed records, and not as the rows of a table."""

import html
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...decoding import decode, find_encoding
from ...errors import TableError
from ...media.files import may_be_text
from ...wording import listed
from ..header import Row
from .layouts import is_phrase, named_layout

# The fields of a topic that may be asked, in the order in which published runs prefer them.
QUESTION_TAGS = ("query", "title", "question", "desc", "description", "summary")
_TOPIC = re.compile(r"<(?:top|topic)(\s[^<>]*)?>", re.IGNORECASE)
_TOPIC_END = re.compile(r"</(?:top|topic)\s*>", re.IGNORECASE)
_TAG_LINE = re.compile(r"^[ \t]*<[?a-z][^<>]*>", re.IGNORECASE | re.MULTILINE)
_ID_ATTRIBUTE = re.compile(r"\b(?:number|num|id)\s*=\s*[\"']?([^\"'\s]+)", re.IGNORECASE)
_FIELD = re.compile(r"<(?:[a-z]{1,2}-)?(\w+)[^<>]*>((?:[^<]|<(?![a-z/]))*)", re.IGNORECASE)
_EMPHASIS = re.compile(r"</?(?:b|i|em|strong|sub|sup)>|<!\[CDATA\[|\]\]>", re.IGNORECASE)
_CAPTION = re.compile(r"^(?:number|topic|title|description|narrative)\s*:\s*", re.IGNORECASE)
_ID_TAGS = ("num", "number", "identifier", "id", "qid")
_LABEL = re.compile(r"""[\s*#"'-]*([^\W\d]+)\s?\d*["'*]*(?::|\s=)(?:[\s*]|$)|\.([A-Z])(?:\s|$)""")
_HEAD_BYTES = 2**14
MOST_BYTES = 2**28

Records = tuple[list[str] | None, list[Row]]


def read_topics(path: Path) -> Records | None:
    """Return the tags and the records of TREC's topics, in SGML or XML; None for any other file."""
    if not may_be_text(path):
        return None
    with path.open("rb") as file:
        start = file.read(_HEAD_BYTES).replace(b"\0", b"").decode("ascii", "ignore")
    if not _TAG_LINE.search(start) or not _TOPIC.search(start):
        return None
    data = path.read_bytes()
    pieces = _TOPIC.split(decode(data, find_encoding(data)[0]))
    topics = [_topic(each or "", inner) for each, inner in zip(pieces[1::2], pieces[2::2])]
    tags = list(dict.fromkeys(tag for topic in topics for tag in topic))
    return tags, [(n, [topic.get(tag) for tag in tags]) for n, topic in enumerate(topics, 1)]


def _topic(attributes: str, inner: str) -> dict[str, str]:
    """Return a topic's fields. Each ends at the next tag, since TREC leaves them unclosed."""
    inner = _EMPHASIS.sub("", _TOPIC_END.split(inner)[0])
    fields: dict[str, str] = {}
    if stated := _ID_ATTRIBUTE.search(attributes):
        fields["id"] = stated[1]
    for tag, content in _FIELD.findall(f"<query>{inner}"):
        if words := _CAPTION.sub("", " ".join(html.unescape(content).split())):
            fields.setdefault("id" if tag.lower() in _ID_TAGS else tag.lower(), words)
    if fields.get("id", "").isdecimal():
        fields["id"] = str(int(fields["id"]))  # the topic 051 is 51 in qrels and runs
    return fields


def small_json(path: Path) -> Any:
    """Return the value of a JSON file; None if it is too large, damaged or of another format."""
    if path.suffix.lower() == ".json" and path.is_file() and path.stat().st_size <= MOST_BYTES:
        with suppress(ValueError, RecursionError):  # the reader of tables names the fault
            return json.loads(path.read_bytes())
    return None


def read_keyed(path: Path) -> Records | None:
    """Return the records of a JSON object whose members are keyed by the questions or their ids.

    Members with other keys, such as a corpus, are left out. Any other file gives None.
    """
    value = small_json(path)
    if not isinstance(value, dict) or not value:
        return None
    if is_keyed_by_texts(value):
        return None, list(enumerate(value.items(), 1))
    members = {name: each for name, each in value.items() if isinstance(each, dict) and each}
    layout = named_layout(list(members))
    if layout.text is None or layout.id is not None:
        return None
    texts = list(members.values())[layout.text]
    if not all(isinstance(each, str) for each in texts.values()):
        return None
    own = {n: each for n, each in members.items() if 2 * len(each.keys() & texts) > len(each)}
    rows = ([key, *(each.get(key) for each in own.values())] for key in texts)
    return ["id", *own], list(enumerate(rows, 1))


def is_keyed_by_texts(value: Any) -> bool:
    """Return whether it maps phrases to texts, so that its keys may be the questions."""
    if not isinstance(value, dict) or not all(isinstance(each, str) for each in value.values()):
        return False
    phrases = [key for key in value if key and is_phrase(key) and not key[-1].isdigit()]
    return 2 * len(phrases) > len(value)


def check_is_list(lines: list[str]) -> None:
    """Raise if the lines are the fields of records, which would each be asked as a question."""
    remedy = "save the questions as a table, or one a line"
    if 3 * sum(bool(_TAG_LINE.match(line)) for line in lines) > len(lines):
        raise TableError(f"it holds tagged records, but no <top> or <topic> of TREC's; {remedy}")
    found = [match[1] or f".{match[2]}" for line in lines if (match := _LABEL.match(line))]
    labels = [label for label in dict.fromkeys(found) if found.count(label) > 1]
    asks = named_layout(labels).text is not None or ".W" in labels
    if len(labels) > 1 and asks:
        raise TableError(f"its lines are the fields of records ({listed(labels)}); {remedy}")
