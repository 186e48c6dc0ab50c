"""The space that answers a query, unless the user names one."""

from ...model.queries.query import Query
from ...model.space import Space
from ...model.study import FUSED, Study
from ...search.encoding import can_encode, outside_medium
from ...search.word_search import find_text_encoder
from ..relevance import NO_QUERIES
from .fusion_rival import NEARLY_ALL, fusion_rival
from .ranking import rank


def space_to_search(study: Study, name: str | None, query: Query | None = None) -> Space:
    """The space called `name`, or else the one that suits the `query`.

    That is a vector's own space; else `fused`, unless a single space clearly beats it for such a
    query; else the best of those that have nearly all items.
    """
    if name := name or (query.space if query else ""):
        return study.space(name)
    spaces = study.chosen(None)
    if query and outside_medium(study.collection, query):
        spaces = [space for space in spaces if can_encode(study, space, query)] or spaces
    if FUSED in (space.name for space in spaces):
        rival = fusion_rival(study) if query and is_by_example(study, query) else None
        if query and rival and _can_search(study, study.space(rival.name), query):
            return study.space(rival.name)
        return study.space(FUSED)
    if query and query.is_typed and (lexical := [space for space in spaces if space.index]):
        return lexical[0]
    most = max(len(space.rows) for space in spaces)
    names = [space.name for space in spaces if len(space.rows) > NEARLY_ALL * most]
    if query and query.is_description(study.collection):
        encoder = find_text_encoder(study)
        return encoder.space if encoder else max(spaces, key=lambda space: len(space.rows))
    return study.space(
        names[0] if len(names) == 1 or most == 1 else rank(study, names, queries=NO_QUERIES).best
    )


def is_by_example(study: Study, query: Query) -> bool:
    """Whether the query asks for like items, which is what labels and judgements speak of."""
    is_question = query.is_typed or query.text
    return not (is_question or query.part or query.is_picture(study.collection))


def _can_search(study: Study, space: Space, query: Query) -> bool:
    if query.item:
        return bool(space.places(study.collection.rows([query.item]))[0] >= 0)
    return can_encode(study, space, query)


def default_notes(study: Study, name: str | None, query: Query, searched: Space) -> list[str]:
    """A note if the user named no space, and a single one was `searched` in place of `fused`."""
    if name or query.space or searched.fusion or not is_by_example(study, query):
        return []
    rival = fusion_rival(study)
    return [rival.sentence] if rival and rival.name == searched.name else []
