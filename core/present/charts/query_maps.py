"""Where a query and its first results lie on a map."""

from ...algorithms.maps.som import place
from ...mapping.maps import SpaceMap
from ...model.queries.query import Query
from ...model.space import Space
from ...model.study import Study
from ...progress import Progress
from ...search.encoding import encode
from ...search.engine import Results
from ...search.known_answers import look_up
from .chart import Chart, Layer
from .map_charts import item_marks, item_ring, u_matrix_chart

MARKED = 10


def marked_map(
    study: Study,
    space: Space,
    trained: SpaceMap,
    query: Query,
    results: Results,
    progress: Progress,
) -> tuple[Chart, list[Layer]]:
    grid = trained.som.grid
    if query.is_description(study.collection):
        home = trained.som.cells[:0]
    elif query.item:
        home = trained.cells_of(study.collection.rows(query.item))
    else:
        point = space.metric.apply(encode(study, space, look_up(study, query).asked or query))
        home = place(point, grid, trained.som.prototypes).cells
    found = trained.cells_of(results.rows[:MARKED])
    marks: list[Layer] = [item_marks(grid, found, largest=10), item_ring(grid, home)]
    return u_matrix_chart(space.name, trained), marks
