"""Counts, sizes, times and lists in messages."""

import re
from collections.abc import Iterable, Mapping


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural(noun)}"


def in_bytes(count: int) -> str:
    for unit, size in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= size:
            return f"{_rounded(count / size)} {unit}"
    return counted(count, "byte")


def in_seconds(seconds: float) -> str:
    return f"{_rounded(seconds)} s" if seconds >= 1 else f"{_rounded(1000 * seconds)} ms"


def _rounded(value: float) -> str:
    """Return `value` to two significant digits."""
    return f"{float(f'{value:.2g}'):g}"


def one(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def plural(noun: str) -> str:
    if noun.endswith(("py", "ry")):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "sh")) else f"{noun}s"


def listed(names: Iterable[str], most: int = 5) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (
        f" and {len(names) - most:,} more" if len(names) > most else ""
    )


def as_list(names: object) -> list[str]:
    """Names as a list of texts. A lone name is one name, and not its letters."""
    if isinstance(names, Iterable) and not isinstance(names, str):
        return list(map(str, names))
    return [] if names is None else [str(names)]


def natural_key(name: str) -> str:
    """Sorts item 2 before item 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())


class Note(str):
    """A sentence for the user. If an `option` bears on it, each front end names that its way."""

    option: str

    def __new__(cls, text: str, option: str = "") -> "Note":
        note = super().__new__(cls, text)
        note.option = option
        return note


def with_option(text: str, about: object, names: Mapping[str, str]) -> str:
    """`text`, followed by the name of the option that the note or error `about` points to."""
    option = getattr(about, "option", "")
    return f"{text.removesuffix('.')} ({names[option]})." if option in names else text


def ordinal(number: int) -> str:
    """Return 1st, 2nd, 3rd, 4th and so on."""
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10)
    return f"{number}{ending or 'th'}"
