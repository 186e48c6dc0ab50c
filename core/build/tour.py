"""The demo's talk, which is also a newcomer's tour. Its spaces and queries follow the scores."""

import numpy as np

from ..evaluation.class_measures import MEASURES
from ..evaluation.scoring import quick_score
from ..media.registry import MESH
from ..model.study import FUSED, Study
from ..model.talk import ALL_MAPS, RANKING, SIDE_BY_SIDE, TalkStep
from ..parallel import spread
from ..progress import Progress
from ..search.queries.changed import change_named, changed_query
from ..search.queries.item import ItemQuery


def tour(study: Study, progress: Progress) -> tuple[TalkStep, ...]:
    """Return six steps, from all maps to the verdict, for a labelled study of meshes."""
    spaces, collection = study.originals, study.collection
    rows = study.shared_rows(spaces)
    scored = spread(
        lambda space: quick_score(study, space, rows, progress.quiet()), spaces, progress
    )
    tiers = np.array([each.values[:, MEASURES.index("first_tier")] for each in scored])
    order = np.argsort(-tiers.mean(axis=1), kind="stable")
    halfway = round((len(order) - 1) / 2)  # as in Compare's own three columns
    best, middle, worst = (spaces[order[place]].name for place in (0, halfway, -1))
    telling = scored[0].queries[np.argmax(tiers[order[0]] - tiers[order[-1]])]
    query = ItemQuery(collection.ids[telling])
    noise = change_named(MESH, "noise")
    return (
        TalkStep(
            query,
            view=ALL_MAPS,
            caption=f"Each tile is one way to describe the same {len(collection)} meshes. "
            "The stronger its colour, the better its searches work there.",
        ),
        TalkStep(
            query,
            view=SIDE_BY_SIDE,
            spaces=(best, middle, worst),
            caption="The best space, an average one and the weakest, side by side.",
        ),
        TalkStep(
            query,
            spaces=(worst,),
            caption=f"The weakest space, {worst}, on the query where it is furthest behind.",
        ),
        TalkStep(
            query,
            spaces=(worst, best),
            caption=f"The same query in a duel with the best space, {best}.",
        ),
        TalkStep(
            changed_query(collection, query, noise, noise.usual),
            spaces=(FUSED,),
            caption="A query need not be in the collection. Here is a noisy copy, "
            "searched in the fusion of the spaces.",
        ),
        TalkStep(
            view=RANKING,
            caption="That is the verdict. To get yours, drop a folder on Shapescope's window.",
        ),
    )
