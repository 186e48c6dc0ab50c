"""What a column's name says of its role."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ...errors import TableError
from .cells import text

_LABEL = re.compile(
    r"(class|label|category|categories|target|ground truth)(es|s)?( ?(id|name|label|no|number)s?)?"
)
_KIND = re.compile(
    r"(digit|letter|species|genre|cluster|group|kind|type|variety|speaker|writer|person|subject"
    r"|topic|activity|emotion|sentiment|diagnosis|outcome)( ?(id|no|number|code))?"
)
_SPLIT = re.compile(r"(k ?)?fold|split|batch|partition|(is )?(train|test)")
_TEXT = re.compile(
    r"((full|raw|clean|review|message) ?)?(text|sentence|content|body|abstract|question|review"
    r"|comment|message|tweet|utterance|description|caption|headline|passage|paragraph|query)s?"
)
_THING = "(file|mesh|model|item|object|shape|part|sample|image|img|doc|document)"
_IDS = (
    re.compile(rf"({_THING} ?)?u?ids?|identifiers?|keys?"),
    re.compile(rf"{_THING}( ?(name|path))?s?|(file ?|f)?names?|paths?|words?|tokens?"),
)
_OTHER_ID = re.compile(r".* (id|uuid)")
_COUNTER = re.compile(
    r"|unnamed.*|index( level \d)?|level \d|idx|row( ?(id|no|number|num|names))?|#|no|nr"
)


@lru_cache(4096)
def plain(name: str) -> str:
    """Return a column's name in lower case, as words without punctuation."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text(name))
    return " ".join(re.sub(r"[_.:\-\s]", " ", spaced.casefold()).split())


def is_label_name(name: str) -> bool:
    return bool(_LABEL.fullmatch(plain(name)))


def is_kind_name(name: str) -> bool:
    """Return whether whole numbers under this name stand for kinds, and measure nothing."""
    return bool(_KIND.fullmatch(plain(name)))


def is_split_name(name: str) -> bool:
    return bool(_SPLIT.fullmatch(plain(name)))


def is_text_name(name: str) -> bool:
    return bool(_TEXT.fullmatch(plain(name)))


def id_rank(name: str) -> int | None:
    """Return 0 for a name such as `id`, 1 for `file`, 2 for `order id`, and None for any other."""
    if is_label_name(name):
        return None
    patterns = enumerate((*_IDS, _OTHER_ID))
    return next((rank for rank, pattern in patterns if pattern.fullmatch(plain(name))), None)


def is_counter_name(name: str) -> bool:
    return bool(_COUNTER.fullmatch(plain(name)))


def is_worded(name: str) -> bool:
    """Return whether the name is a word like `year`, not a coordinate like `x` or `f12`."""
    return len(plain(name)) > 2 and not plain(name)[-1].isdigit()


def find_column(names: Sequence[str], wanted: str) -> int:
    """Return the position of a column given by name, or by number from 0, or from -1 at the end."""
    if not re.fullmatch(r"-\d+", wanted):
        for spell in (str, plain):
            spelled = list(map(spell, names))
            if spell(wanted) in spelled:
                return spelled.index(spell(wanted))
    if re.fullmatch(r"-?\d+", wanted) and -len(names) <= int(wanted) < len(names):
        return int(wanted) % len(names)
    raise TableError(
        f"it has no column '{wanted}'; give a name such as '{names[0]}', or a place from 0"
    )
