"""The space that answers a query, unless the user names one."""

from ..model.queries import Query
from ..model.space import Space
from ..model.study import FUSED, Study
from ..search.queries import outside_medium, reaches
from ..search.relevance import NO_QUERIES
from ..search.words import find_text_encoder
from .ranking import rank

_NEARLY_ALL = 0.9  # a space with fewer of the items is not searched by default, however good


def space_to_search(study: Study, name: str | None, query: Query | None = None) -> Space:
    """The space called `name`, or else the one that suits the `query`.

    That is a vector's own space, else `fused`, else the best of those that have nearly all items.
    """
    if name := name or (query.space if query else ""):
        return study.space(name)
    spaces = study.chosen(None)
    if query and outside_medium(study.collection, query):
        spaces = [space for space in spaces if reaches(study, space, query)] or spaces
    if FUSED in (space.name for space in spaces):
        return study.space(FUSED)
    if query and query.is_typed and (lexical := [space for space in spaces if space.index]):
        return lexical[0]
    most = max(len(space.rows) for space in spaces)
    names = [space.name for space in spaces if len(space.rows) > _NEARLY_ALL * most]
    if query and query.is_description(study.collection):
        encoder = find_text_encoder(study)
        return encoder.space if encoder else max(spaces, key=lambda space: len(space.rows))
    return study.space(
        names[0] if len(names) == 1 or most == 1 else rank(study, names, queries=NO_QUERIES).best
    )
