"""The space that answers a query, unless the user names one."""

from ...model.queries.query import Query
from ...model.space import Space
from ...model.study import FUSED, Study
from ...search.encoding import withheld
from ...search.queries.example import Example
from ...wording import Note
from ..relevance import NO_QUERIES
from .fusion_rival import NEARLY_ALL, fusion_rival
from .rank_spaces import rank


def space_to_search(study: Study, name: str | None, query: Query | None = None) -> Space:
    """The space called `name`, or else the one that suits the `query`.

    That is a vector's own space; else `fused`, unless a single space clearly beats it for such a
    query; else the best of those that have nearly all items.
    """
    if name := name or (query.space if query else ""):
        return study.space(name)
    spaces = study.chosen(None)
    if query:
        spaces = [space for space in spaces if query.can_search(study, space)] or spaces
    if FUSED in (space.name for space in spaces):
        rival = fusion_rival(study) if query and query.wants_like_items else None
        return study.space(rival.name if rival and study.space(rival.name) in spaces else FUSED)
    if query and (preferred := query.preferred_space(study, spaces)):
        return preferred
    most = max(len(space.rows) for space in spaces)
    names = [space.name for space in spaces if len(space.rows) > NEARLY_ALL * most]
    return study.space(
        names[0] if len(names) == 1 or most == 1 else rank(study, names, queries=NO_QUERIES).best
    )


def default_notes(study: Study, name: str | None, query: Query, searched: Space) -> list[str]:
    """Notes on a fusion's members that could not take part, or on a space that replaced it."""
    if searched.fusion and isinstance(query, Example) and query.source:
        reasons = {each.name: withheld(study, each) for each in study.origins(searched)}
        return [
            Note(f"Searched without {member}. {reason}", getattr(reason, "option", ""))
            for member, reason in reasons.items()
            if reason
        ]
    if name or query.space or searched.fusion or not query.wants_like_items:
        return []
    rival = fusion_rival(study)
    return [rival.sentence] if rival and rival.name == searched.name else []
