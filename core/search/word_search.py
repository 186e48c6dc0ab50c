"""Typed words against meshes and photos: by a network that knows captions, or else by name."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from importlib import resources
from pathlib import Path

import numpy as np

from ..arrays import FloatArray, IntArray, sample_rows, unit_rows
from ..decoding import decode, find_encoding
from ..errors import ShapescopeError, needs_extra
from ..media.image.descriptors.captions import embed_captions, knows_captions
from ..media.medium import Medium
from ..media.mesh.descriptors.multiview import ALL_AROUND
from ..media.pretrained import networks
from ..media.pretrained.weights import Weights
from ..memo import Memo
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from ..wording import plural

MOST_TERMS, _MOST_BYTES = 5000, 2**20
# Subtracting a share of these vague captions leaves what is particular to the user's words.
_VAGUE, _VAGUE_SHARE = ("thing", "object", "shape"), 0.5
_KINDS = ("thing", "object", "animal", "vehicle", "tool", "building")  # their mean is no subject
_COMMON_SHARE = 0.5  # of a term's mean fit is taken off; more prefers rare terms to fitting ones
_embedded: Memo[FloatArray] = Memo(64)
_cosines: Memo[FloatArray] = Memo(2)


@dataclass(frozen=True, eq=False)
class TextEncoder:
    """A `space` whose `model` embeds captions and the items of that `medium` side by side."""

    space: Space
    model: Weights
    medium: Medium

    def _captions(
        self, terms: tuple[str, ...], phrases: Sequence[str], progress: Progress
    ) -> FloatArray:
        def embed() -> FloatArray:
            captions = [phrase.format(term) for term in terms for phrase in phrases]
            vectors = embed_captions(self.model, captions, progress)
            return vectors.reshape(len(terms), len(phrases), -1).mean(axis=1)

        return _embedded.get((self.model, terms, *phrases), embed)

    def style_gap(self, phrase: str, progress: Progress = SILENT) -> FloatArray:
        """The unit vector from captions of the items to captions in the style of `phrase`."""
        theirs, ours = (
            self._captions(_KINDS, [each], part).mean(axis=0)
            for each, part in progress.split([phrase, self.medium.phrases[0]])
        )
        return unit_rows((theirs - ours)[None])[0]

    def vectors(self, terms: Sequence[str], progress: Progress = SILENT) -> FloatArray:
        """A unit vector for each term. To save time, a long list uses only the first phrase."""
        phrases = self.medium.phrases[: 1 if len(terms) > 10 else None]
        vague = self._captions(_VAGUE, phrases, progress.quiet()).mean(axis=0)
        return unit_rows(self._captions(tuple(terms), phrases, progress) - _VAGUE_SHARE * vague)


def find_text_encoder(study: Study, *, may_download: bool = False) -> TextEncoder | None:
    """The first space whose network knows captions, and is here unless it `may_download`."""
    medium = study.collection.medium
    if not (medium and medium.phrases and networks.can_run_networks()):
        return None
    for space, recipe in study.extracted.items():
        if recipe.extractor.endswith(ALL_AROUND):
            continue
        model = recipe.model(medium)
        if not model or not knows_captions(str(model)):
            continue
        if may_download or not networks.needs_download(model):
            return TextEncoder(space, model, medium)
    return None


def captioned_network(medium: Medium) -> str:
    """The name of the medium's network that knows captions."""
    return next(name for name, each in medium.networks.items() if knows_captions(each.model))


def what_a_network_adds(study: Study) -> str:
    """A note for a study that has no text encoder."""
    medium = study.collection.medium
    if not (medium and medium.phrases):
        return "Words are looked for in names and columns."
    name = captioned_network(medium)
    note = (
        f"Words are looked for in names and columns. With the network '{name}', they "
        f"would find {plural(medium.name)} by what they show."
    )
    return note if networks.can_run_networks() else f"{note} {needs_extra('neural', 'It')}"


def typed_items(study: Study, text: str) -> list[int]:
    """The items whose id or name was typed; none if `text` is better taken as words."""
    collection = study.collection
    is_prose = text.replace(" ", "").isalpha() or text.isdecimal()
    if text in collection.ids and not (is_prose and collection.takes_texts):
        return [collection.ids.index(text)]
    rows = [] if is_prose else collection.rows_named(text)
    words_find_names = not (collection.takes_texts or find_text_encoder(study))
    return [] if len(rows) > 1 and words_find_names else rows


def word_distances(study: Study, words: str, rows: IntArray) -> FloatArray:
    """How badly the words fit each of those items, in standard deviations from the best fit.

    Without a text encoder, it is 0 where an item's name or columns hold them. It is infinite for
    an item that they cannot mean.
    """
    if (encoder := find_text_encoder(study)) is None:
        return np.where(np.isin(rows, study.collection.matching(words)), 0, np.inf)
    space = encoder.space
    cosines = _cosines.get((space, words), lambda: space.vectors @ encoder.vectors([words])[0])
    places = space.places(rows)
    return np.where(places >= 0, (cosines.max() - cosines[places]) / (cosines.std() or 1), np.inf)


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
    study: Study, encoder: TextEncoder, groups: Sequence[IntArray], progress: Progress = SILENT
) -> list[str]:
    """For each group of rows, the one or two terms of the vocabulary that fit most of its items."""
    terms, space = study.vocabulary or default_vocabulary(), encoder.space
    vectors = progress.wait_for(partial(encoder.vectors, terms, progress))
    usual = (space.vectors[sample_rows(len(space.rows), 2000)] @ vectors.T).mean(axis=0)
    names = []
    for rows in groups:
        places = space.places(rows[sample_rows(len(rows), 300)])
        fits = space.vectors[places[places >= 0]] @ vectors.T - _COMMON_SHARE * usual
        votes = np.bincount(fits.argmax(axis=1), minlength=len(terms))
        first, second = np.argsort(-votes, kind="stable")[:2]
        chosen = [first, second] if 2 * votes[second] > votes[first] else [first]
        names.append(", ".join(terms[term] for term in chosen if votes[term]))
    return names
