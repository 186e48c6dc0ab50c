"""Bookmarked queries, which follow their items through renames."""

from collections.abc import Iterable
from dataclasses import replace

from ..errors import ShapescopeError
from ..media.registry import TEXT
from ..model.queries import Bookmark
from ..model.study import Study
from ..search.queries import ContentQuery, OutsideQuery, text_query
from ..search.results import Query
from ..search.words import WordsQuery, find_text_encoder


def bookmark_of(study: Study, query: Query) -> Bookmark:
    example, ids = query.example, study.collection.ids
    item, text = "", query.words.text if query.words else ""
    if isinstance(example, WordsQuery):
        text = example.text
    elif isinstance(example, ContentQuery) and isinstance(example.source, str):
        text = example.source
    elif isinstance(example, OutsideQuery):
        raise ShapescopeError("A talk keeps queries by items and by words, but not by other files.")
    else:
        item = ids[example]
    good, bad = (tuple(ids[row] for row in sorted(rows)) for rows in (query.good, query.bad))
    return Bookmark(item, text, good, bad)


def bookmarked(study: Study, query: Query) -> Study:
    return replace(study, bookmarks=(*study.bookmarks, bookmark_of(study, query)))


def query_of(study: Study, bookmark: Bookmark) -> Query:
    """Marked items that have left the study are passed over."""
    collection = study.collection

    def rows(names: Iterable[str]) -> frozenset[int]:
        found = (collection.index.find(name, longer=False) for name in names)
        return frozenset(each[0] for each in found if len(each) == 1)

    good, bad = rows(bookmark.good), rows(bookmark.bad)
    if collection.medium is TEXT and not bookmark.item:
        return Query(text_query(study, bookmark.text), good, bad)
    words = (
        WordsQuery(bookmark.text, find_text_encoder(study, may_download=False))
        if bookmark.text
        else None
    )
    if words and not bookmark.item:
        return Query(words, good, bad)
    return Query(collection.row(bookmark.item), good, bad, words)
