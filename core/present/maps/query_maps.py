"""Where a query and its first results lie on a map."""

import numpy as np

from ...algorithms.som.training import place
from ...mapping.maps import SpaceMap
from ...model.queries.answer import Answer
from ...progress import Progress
from ...search.encoding import can_encode, encode
from ...search.known_answers import look_up
from ..charts.chart import Chart, Layer
from .map_charts import item_marks, item_ring, u_matrix_chart

MARKED = 10


def marked_map(trained: SpaceMap, answer: Answer, progress: Progress) -> tuple[Chart, list[Layer]]:
    study, query, space, grid = answer.study, answer.query, answer.space, trained.som.grid
    assert space
    asked, home = look_up(study, query).asked or query, trained.som.cells[:0]
    if (row := query.row(study.collection)) is not None:
        home = trained.cells_of(np.array([row]))
    elif can_encode(study, space, asked):
        point = space.metric.apply(encode(study, space, asked))
        home = place(point, grid, trained.som.prototypes).cells
    found = trained.cells_of(answer.rows[:MARKED])
    marks: list[Layer] = [item_marks(grid, found, largest=10), item_ring(grid, home)]
    return u_matrix_chart(space.name, trained), marks
