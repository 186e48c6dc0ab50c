"""Typed words against meshes and photos: by a network that knows captions, or else by name."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import resources
from pathlib import Path

import numpy as np

from ..arrays import FloatArray, IntArray, sample_rows, unit_rows
from ..decoding import decode, find_encoding
from ..errors import ShapescopeError
from ..media import networks
from ..media.image.captions import embed_captions, knows_captions
from ..media.medium import Medium
from ..media.mesh.descriptors.multiview import ALL_AROUND
from ..memo import Memo
from ..model.recipes import Extracted
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from ..wording import plural
from .queries import OutsideQuery

MOST_TERMS, _MOST_BYTES = 5000, 2**20
# Half of what any caption shares with these is taken away, which leaves what is particular to it.
_VAGUE, _VAGUE_SHARE = ("thing", "object", "shape"), 0.5
_embedded: Memo[FloatArray] = Memo(64)


@dataclass(frozen=True, eq=False)
class TextEncoder:
    """A `space` whose `model` puts words beside the items of that `medium`."""

    space: Space
    model: str
    medium: Medium

    def _captions(
        self, terms: tuple[str, ...], phrases: Sequence[str], progress: Progress
    ) -> FloatArray:
        def embed() -> FloatArray:
            captions = [phrase.format(term) for term in terms for phrase in phrases]
            vectors = embed_captions(self.model, captions, progress)
            return vectors.reshape(len(terms), len(phrases), -1).mean(axis=1)

        return _embedded.get((self.model, terms, *phrases), embed)

    def vectors(self, terms: Sequence[str], progress: Progress = SILENT) -> FloatArray:
        """A long list is only put into the first phrase."""
        phrases = self.medium.phrases[: 1 if len(terms) > 10 else None]
        vague = self._captions(_VAGUE, phrases, progress.quiet()).mean(axis=0)
        return unit_rows(self._captions(tuple(terms), phrases, progress) - _VAGUE_SHARE * vague)


def find_text_encoder(study: Study, *, may_download: bool = True) -> TextEncoder | None:
    medium = study.collection.medium
    if not (medium and medium.phrases and networks.can_run_networks()):
        return None
    for space in study.originals:
        extractor = space.recipe.extractor if isinstance(space.recipe, Extracted) else ""
        model = None if extractor.endswith(ALL_AROUND) else medium.model_of(extractor)
        if model and knows_captions(model) and (may_download or not networks.needs_download(model)):
            return TextEncoder(space, model, medium)
    return None


def what_a_network_adds(study: Study) -> str:
    """For a study that has no listener."""
    medium = study.collection.medium
    if not (medium and medium.phrases):
        return "Words are looked for in names and columns."
    name = next(name for name, each in medium.networks.items() if knows_captions(each.model))
    needed = "" if networks.can_run_networks() else "the neural extra and "
    return (
        f"Words are looked for in names and columns. With {needed}the network '{name}', they "
        f"would find {plural(medium.name)} by what they show."
    )


class WordsQuery(OutsideQuery):
    """Without a `listener`, the words are looked for in the items' names and columns."""

    def __init__(self, text: str, listener: TextEncoder | None) -> None:
        self.text, self.listener = " ".join(text.split()), listener
        self.name, self.kind = (
            f"“{self.text}”",
            "by what they show" if listener else "in names and columns",
        )
        if not self.text:
            raise ShapescopeError("Type some words to search for.")

    @cached_property
    def _likeness(self) -> FloatArray:
        assert self.listener
        return self.listener.space.vectors @ self.listener.vectors([self.text])[0]

    def gaps(self, study: Study, rows: IntArray) -> FloatArray:
        """How ill the words fit each of those items, in deviations from the best fit.

        It is infinite for an item that they cannot mean.
        """
        if not self.listener:
            return np.where(np.isin(rows, study.collection.matching(self.text)), 0, np.inf)
        likeness, places = self._likeness, self.listener.space.places(rows)
        gaps = (likeness.max() - likeness[places]) / (likeness.std() or 1)
        return np.where(places >= 0, gaps, np.inf)

    def for_study(self, study: Study) -> "WordsQuery":
        """Itself, unless its listener is no longer one of that study's spaces."""
        if self.listener is None or self.listener.space in study.spaces:
            return self
        return WordsQuery(self.text, find_text_encoder(study, may_download=False))

    def _enters(self, space: Space) -> bool:
        return bool(self.listener and space.name == self.listener.space.name)

    def _entering(self, space: Space) -> FloatArray:
        """For a place on a map: the vector of the item that fits best."""
        return space.vectors[[self._likeness.argmax()]]

    def _why_not(self, space: Space) -> str:
        return "Words do not reach this space. Mark a good result to bring it in."


def default_vocabulary() -> tuple[str, ...]:
    return tuple(
        resources.files("shapescope.resources")
        .joinpath("vocabulary.txt")
        .read_text("utf-8")
        .splitlines()
    )


def read_vocabulary(path: Path) -> tuple[str, ...]:
    """One term a line."""
    if path.stat().st_size > _MOST_BYTES:
        raise ShapescopeError(f"{path} is over the limit of 1 MiB for a vocabulary; shorten it.")
    data = path.read_bytes()
    return checked_vocabulary(decode(data, find_encoding(data, None)[0]).splitlines())


def checked_vocabulary(lines: Sequence[str]) -> tuple[str, ...]:
    terms = tuple(
        dict.fromkeys(filter(None, (" ".join(line.split()).strip('",;') for line in lines)))
    )
    if not 2 <= len(terms) <= MOST_TERMS:
        raise ShapescopeError(f"A vocabulary has 2 to {MOST_TERMS:,} terms, one on each line.")
    return terms


def name_groups(
    study: Study, listener: TextEncoder, groups: Sequence[IntArray], progress: Progress = SILENT
) -> list[str]:
    """For each group of rows, the one or two terms of the study's vocabulary that fit most of
    it."""
    terms, space = study.vocabulary or default_vocabulary(), listener.space
    vectors = progress.wait_for(partial(listener.vectors, terms, progress))
    usual = (space.vectors[sample_rows(len(space.rows), 2000)] @ vectors.T).mean(axis=0)
    names = []
    for rows in groups:
        places = space.places(rows[sample_rows(len(rows), 300)])
        fits = space.vectors[places[places >= 0]] @ vectors.T - 0.5 * usual
        votes = np.bincount(fits.argmax(axis=1), minlength=len(terms))
        first, second = np.argsort(-votes, kind="stable")[:2]
        chosen = [first, second] if 2 * votes[second] > votes[first] else [first]
        names.append(", ".join(terms[term] for term in chosen if votes[term]))
    return names
