"""Which figure each result gets."""

from matplotlib.figure import Figure

from backtrail.core.budget import Budget
from backtrail.core.words import plural
from backtrail.io import PathLike
from backtrail.io.writing import STILL_FORMATS, output_format
from backtrail.queens import Comparison, Diagram, NQueens, SearchResult, parse_state
from backtrail.render import figures, views
from backtrail.render.queens.boards import diagram_figure
from backtrail.render.queens.comparisons import comparison_figure
from backtrail.render.queens.searches import attacks_figure, save_animation, tree_figure

views.figure.register(Diagram, diagram_figure)
views.figure.register(Comparison, comparison_figure)


@views.figure.register
def problem_figure(problem: NQueens) -> Figure:
    title = plural(problem.count_attacking_pairs(), "attacking pair")
    return diagram_figure(Diagram(parse_state(problem.state), title))


@views.figure.register
def search_figure(result: SearchResult, budget: Budget | None = None) -> Figure:
    return tree_figure(result, budget) if result.backtracks else attacks_figure(result, budget)


@views.save.register
def save_search(result: SearchResult, path: PathLike, budget: Budget | None = None) -> None:
    if output_format(path, (*STILL_FORMATS, "gif")) == "gif":
        save_animation(result, path, budget)
    else:
        figures.save(search_figure(result, budget), path)
