"""The report's sections, its limits, and what the author is told that it will hold."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...arrays import IntArray
from ...errors import ShapescopeError
from ...evaluation.relevance import choose_queries
from ...model.collection import Collection, Skipped
from ...model.study import Study
from ...wording import as_list, counted, listed
from ..scenes.previews import EXCERPT_LETTERS, display_of


class Section(NamedTuple):
    title: str
    purpose: str


# The answer is always there.
SECTIONS = {
    "examples": Section("Examples", "Some queries with their results, head to head, the atlas."),
    "maps": Section("Maps", "The linked maps of all spaces, side by side and as a wall."),
    "items": Section("Items", "Each item and some questions, with their results in each space."),
    "talk": Section("Talk", "The study's talk, step by step."),
    "media": Section("Meshes and sounds", "Coarse meshes to turn, and short sounds to play."),
    "costs": Section("Costs", "Quality against time, and against size."),
    "details": Section("Details", "All scores, experiments, recipes and skipped files."),
}

# These keep the file small enough to mail, at the price of detail.
ITEM_FACES, LARGE_FACES = 900, 4000
SOUND_SECONDS = 4
ITEM_PIXELS, LARGE_PIXELS = 128, 256
MESH_PIXELS = 96  # the picture of a mesh that can be turned is only ever shown small
MOST_QUESTIONS = 30
TYPICAL, DISPUTED, WORST = 3, 2, 4  # example queries
_MOST_ASKED = {"items": MOST_QUESTIONS, "examples": TYPICAL + DISPUTED + WORST}
_MOST_TEXTS, _MOST_PICTURES, _MOST_SOUNDS = 5000, 2000, 1000


def chosen_sections(sections: Iterable[str] | None, without: Iterable[str] = ()) -> frozenset[str]:
    """Return the `sections`, or all, `without` some."""
    wanted = set(SECTIONS if sections is None else as_list(sections))
    unwanted = set(as_list(without))
    if unknown := (wanted | unwanted) - SECTIONS.keys():
        raise ShapescopeError(
            f"The report has no section '{min(unknown)}'; choose from {', '.join(SECTIONS)}."
        )
    return frozenset(wanted - unwanted)


def offered_sections(study: Study) -> list[str]:
    """Return the sections that have something to show of this study."""
    display = display_of(study.collection)
    applies = {"talk": bool(study.talk), "media": display.plays or display.form == "surface"}
    return [name for name in SECTIONS if applies.get(name, True)]


def most_items(collection: Collection) -> int:
    """Return how many items a page holds. Of more, it holds a sample."""
    display = display_of(collection)
    if display.form == "text":
        return _MOST_TEXTS
    return _MOST_SOUNDS if display.plays else _MOST_PICTURES


def searchable_rows(study: Study) -> IntArray:
    """Return the items that pass the filter, and that some space describes."""
    is_described = np.zeros(len(study.collection), bool)
    for space in study.spaces:
        is_described[space.rows] = True
    return study.collection.kept(np.flatnonzero(is_described))


def report_contents(study: Study, sections: frozenset[str], queries: str | None) -> list[str]:
    """Return sentences on what of the user's data a report with those `sections` will hold."""
    collection = study.collection
    sections = sections & set(offered_sections(study))
    lines = [
        "The page will hold the spaces' names and scores, and the names of classes. A region "
        "of a map may be named after an item, or by words from the texts.",
        _about_items(study, sections),
    ]
    if "media" in sections and sections & {"items", "talk"}:
        whose = "each of those" if "items" in sections else "each query of the talk"
        lines.append(f"Of {whose}, a reader can also extract {_media(collection)}.")
    count = sum(most for name, most in _MOST_ASKED.items() if name in sections)
    asked = choose_queries(study, queries)
    if asked and count:
        shown = f"up to {min(count, len(asked))} queries of the set '{asked.name}'"
        passages = ", with the passages that they find" if asked.first.text else ""
        lines.append(f"It will show {shown}{passages}.")
    if asked and "details" in sections:
        lines.append("Its notes may name queries and answers that could not be scored.")
    if "talk" in sections:
        lines.append("It will hold the talk's captions and queries, also those from outside files.")
    if "details" in sections and (skipped := [each.id for each in shown_skipped(collection)]):
        lines.append(f"It will name the skipped files: {listed(skipped, 3)}.")
    if collection.mask is not None:
        left_out = counted(int(np.count_nonzero(~collection.mask)), "item")
        lines.append(f"It will hold nothing of the {left_out} that the filter leaves out.")
    return lines


def _about_items(study: Study, sections: frozenset[str]) -> str:
    count, most = len(searchable_rows(study)), most_items(study.collection)
    shown = "each item in an example, an atlas or a step"
    if "items" in sections and count <= most:
        whose = f"all {counted(count, 'item')}"
    elif "items" in sections:
        whose = f"a sample of up to {most:,} of the {count:,} items, and for {shown}"
    elif sections & {"examples", "talk"}:
        whose = shown
    else:
        return "It will hold no item's picture, text, shape or sound."
    return f"For {whose}, it will hold {_faces(study.collection)}."


def shown_skipped(collection: Collection) -> tuple[Skipped, ...]:
    """Return the skipped files that a report names. None has passed a filter."""
    return collection.skipped if collection.mask is None else ()


def _faces(collection: Collection) -> str:
    display = display_of(collection)
    if display.form == "text":
        face = f"an excerpt of up to {EXCERPT_LETTERS} characters"
    elif not collection.has_pictures:
        face = "a small picture of the vector"
    else:
        face = "a small spectrogram" if display.plays else "a small picture"
    column = collection.caption_column
    caption = f"the column '{column.name}'" if column else "any folder"
    return f"the name, {caption} and {face}"


def _media(collection: Collection) -> str:
    if display_of(collection).plays:
        return f"the first {SOUND_SECONDS} seconds of the sound"
    return "a coarse mesh, without its real size"
