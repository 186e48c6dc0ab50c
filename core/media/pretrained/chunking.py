"""Extractors of texts with their passage length, which a name such as "minilm@500" sets."""

from dataclasses import replace

from ..extractor import Extractor, Fittable
from ..medium import Medium
from ..plugins import ModelChoice, find_extractor
from ..registry import TEXT
from ..settings import split_id
from ..text.passages import DEFAULT_LENGTH, named_length


def base_name(medium: Medium, name: str) -> str:
    """Return an extractor's name without any settings or passage length."""
    return split_id(without_length(medium, name))[0]


def is_built_in(medium: Medium, extractor: Extractor) -> bool:
    """Return whether it is one of ours that needs no model, and so runs alike in any process."""
    return base_name(medium, extractor.name) in medium.built_in and not extractor.is_remote


def without_length(medium: Medium, name: str) -> str:
    return named_length(name)[0] if medium is TEXT else name


def find_in_passages(
    medium: Medium, name: str, choice: ModelChoice = ModelChoice()
) -> Extractor | Fittable:
    """Return the extractor `name`; a network or a service runs by that `choice`."""
    base, length = named_length(name) if medium is TEXT else (name, None)
    saved_key = choice.saved_key.replace(name, base, 1)
    found = find_extractor(medium, base, replace(choice, saved_key=saved_key))
    if length is not None:
        extent = f"In passages of {length:,} characters." if length else "Without passages."
        summary = f"{found.summary} {extent}"
        return replace(found, name=name, summary=summary, passage_length=length)
    if isinstance(found, Extractor) and found.fullness:
        return replace(found, passage_length=DEFAULT_LENGTH)
    return found
