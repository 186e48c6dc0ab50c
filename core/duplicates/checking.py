"""Checking proposed pairs: by the medium's own check, or else by their vectors."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..arrays import FloatArray, sample_rows
from ..errors import ItemError
from ..media.copies import CopyCheck, Match, Signature
from ..media.registry import IMAGE
from ..memo import Memo
from ..model.columns import PICTURES
from ..model.space import Space
from ..model.study import Study
from ..progress import check_thread
from .cache import Pair

_SIGNATURE_BYTES = 256 * 2**20
_ROUNDING = 1e-3  # of a component's spread: higher forgives more rounding, but joins non-copies
_TELLING_COMPONENTS = 8  # with fewer that vary, near values are no evidence, and must be equal


class Checked(NamedTuple):
    """Each pair's match, if any, and why the `unread` rows could not be read."""

    matches: dict[Pair, Match | None]
    unread: dict[int, str]


class PairChecker:
    """Called with pairs, each with whether it is favoured. A worker process gets a copy."""

    def __init__(self, study: Study, check: CopyCheck | None) -> None:
        self._collection, self._check = study.collection, check
        self._signatures: Memo[Signature] = Memo(_SIGNATURE_BYTES, lambda each: each.nbytes)
        self._tolerances = _tolerances(() if check else study.originals)

    def __call__(self, pairs: dict[Pair, bool]) -> Checked:
        checked = Checked({}, {})
        for pair, favoured in pairs.items():
            check_thread()
            checked.matches[pair] = self._match(pair, favoured, checked.unread)
        return checked

    def _match(self, pair: Pair, favoured: bool, unread: dict[int, str]) -> Match | None:
        if not (check := self._check):
            return self._match_vectors(*pair)

        def signature(row: int) -> Signature:
            return self._signatures.get(row, lambda: check.signature(self._collection.load(row)))

        signatures = []
        for row in pair:
            try:
                signatures.append(signature(row))
            except ItemError as error:
                unread[row] = str(error)
                return None
        return check.match(signatures[0], signatures[1], favoured)

    def _match_vectors(self, first: int, second: int) -> Match | None:
        """Match rows that are equal up to rounding wherever both occur, unless all are zero."""
        nonzero = False
        for space, tolerance in self._tolerances.items():
            if ((places := space.places(np.array([first, second]))) >= 0).all():
                ours, theirs = space.vectors[places].astype(float)
                if (np.abs(ours - theirs) > tolerance).any():
                    return None
                nonzero |= bool(ours.any())
        return Match("same") if nonzero and self._look_alike(first, second) else None

    def _look_alike(self, first: int, second: int) -> bool:
        """Equal vectors may only mean that an extractor is blind, which the pictures would show."""
        for column in self._collection.columns:
            if column.kind in PICTURES and column.values[first] and column.values[second]:
                with suppress(ItemError):
                    pair = [IMAGE.load(column.source_of(row)) for row in (first, second)]
                    if pair[0].digest != pair[1].digest:
                        ours, theirs = map(IMAGE.copies.signature, pair)
                        match = IMAGE.copies.match(ours, theirs, False)
                        return bool(match and match.relation in IMAGE.copies.one_item)
        return True


def _tolerances(spaces: Sequence[Space]) -> dict[Space, FloatArray]:
    """Return the rounding that each component may have. Outliers do not widen it."""
    spreads = {}
    for space in spaces:
        sample = space.vectors[sample_rows(len(space.rows), 1000)].astype(float)
        spreads[space] = np.subtract(*np.quantile(sample, [0.75, 0.25], axis=0))
    telling = sum(np.count_nonzero(each) for each in spreads.values()) >= _TELLING_COMPONENTS
    return {space: (_ROUNDING if telling else 0) * each for space, each in spreads.items()}
