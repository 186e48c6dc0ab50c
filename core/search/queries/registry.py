"""Every kind of query. A new one needs its class, a line here, and perhaps a view.

The views are in `core/present/scenes/query_views.py`.
"""

from ...model.queries.query import Query
from .changed import ChangedFile, ChangedText
from .file import FileQuery
from .item import ItemQuery
from .picture import PictureQuery, SketchQuery
from .piece import PieceQuery
from .text import TextQuery
from .vector import VectorQuery, VectorRow
from .words import WordsQuery

QUERIES: list[type[Query]] = [
    ItemQuery,
    FileQuery,
    TextQuery,
    VectorQuery,
    VectorRow,
    WordsQuery,
    PictureQuery,
    SketchQuery,
    PieceQuery,
    ChangedFile,
    ChangedText,
]
