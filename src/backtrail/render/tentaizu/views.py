"""How Tentaizu's results show themselves: a picture for each step, or a panel of a sheet."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, repeat
from typing import Any

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_hex
from matplotlib.figure import Figure

from backtrail import tentaizu
from backtrail.core.budget import Budget
from backtrail.core.errors import LimitReached
from backtrail.io import PathLike
from backtrail.io.writing import STILL_FORMATS, output_format
from backtrail.render import figures, views
from backtrail.render.tentaizu.boards import draw_board, panel_inches
from backtrail.render.tentaizu.book import book_pdf
from backtrail.render.tree_figures import boxes_figure
from backtrail.tentaizu import Analysis, Board, Explanation, Odds, Replay, Scene, Verdict

MAX_PICTURES = {"pdf": 3000, "gif": 600}  # A GIF's frames are all in memory at once.
FRAME_MILLISECONDS = 3000
KEY = "(☆ a supposed star, ○ supposed empty)"
SHARED_KEY = "(Striped cells touch both hints.)"

# Lengths are in inches.
MIN_WIDTH = 5.6
MARGIN = 0.35
TITLE_HEIGHT = 0.8
CAPTION_POINTS = 10.5
LINE_HEIGHT = 0.215
LETTER_WIDTH = 0.081
MAX_LINES = 24

STATUSES = {
    "unique": "unique",
    "multiple": "multiple solutions (two differ where shaded)",
    "none": "no solution",
}
MAX_LABELLED_SIDE = 50
MAX_SHEET_INCHES = 36.0
SAFE = "#d9f0e3"

Panel = tuple[str, Board | Verdict | Odds]  # What comes before its title, and what it shows.


@dataclass(frozen=True)
class PictureSize:
    """One size for a run of pictures, so that the board stays put from each to the next."""

    width: float
    board_height: float
    caption_height: float

    @classmethod
    def to_fit(cls, scenes: Sequence[Scene]) -> "PictureSize":
        sizes = [panel_inches(scene.board) for scene in scenes]
        width = max(MIN_WIDTH, *(width + 2 * MARGIN for width, _ in sizes))
        lines = max(len(_caption_lines(scene, width)) for scene in scenes)
        return cls(width, max(height for _, height in sizes) - 0.5, lines * LINE_HEIGHT + MARGIN)

    @property
    def height(self) -> float:
        return TITLE_HEIGHT + self.board_height + self.caption_height + MARGIN / 2


@figures.own_style()
def scene_figure(scene: Scene, layout: PictureSize | None = None) -> Figure:
    """A scene's picture. Supposed stars are hollow, and cells supposed empty have a ring."""
    layout = layout or PictureSize.to_fit([scene])
    width, height = layout.width, layout.height
    figure = figures.new_figure(width, height)
    figure.set_layout_engine("none")
    bottom = layout.caption_height + MARGIN / 2
    box = (MARGIN / width, bottom / height, 1 - 2 * MARGIN / width, layout.board_height / height)
    draw_board(figure.add_axes(box), scene)

    def write(x: float, y: float, text: str, **style: Any) -> None:
        figure.text(x / width, y / height, text, color=figures.INK, parse_math=False, **style)

    write(width / 2, height - MARGIN, scene.title, ha="center", size=12, weight="bold")
    for number, line in enumerate(_caption_lines(scene, width), 1):
        write(MARGIN, layout.caption_height - number * LINE_HEIGHT, line, size=CAPTION_POINTS)
    return figure


def save_scenes(stories: Iterable[Iterable[Scene]], path: PathLike, budget: Budget) -> None:
    """Write each story's scenes in turn, as the pages of a PDF or the frames of a GIF."""
    kind = output_format(path, list(MAX_PICTURES))
    scenes: list[Scene] = []
    sizes = []
    for story in stories:
        scenes += (kept := list(islice(story, MAX_PICTURES[kind] + 1)))
        if len(scenes) > MAX_PICTURES[kind]:
            raise LimitReached(
                f"The steps are over the limit of {MAX_PICTURES[kind]:,} pictures in one "
                f"{kind.upper()}, so none was written."
            )
        sizes += [PictureSize.to_fit(kept)] * len(kept) if kept else []
    if kind == "gif":
        frames = map(
            scene_figure, budget.track("Drawing", scenes), repeat(PictureSize.to_fit(scenes))
        )
        figures.save_gif(frames, path, FRAME_MILLISECONDS)
    else:
        pages = map(scene_figure, budget.track("Drawing", scenes), sizes)
        figures.save_pages(pages, path, "Tentaizu, step by step")


def _caption_lines(scene: Scene, width: float) -> list[str]:
    supposing = scene.supposed_stars or scene.supposed_empty
    paragraphs = [*scene.caption, *[KEY] * bool(supposing), *[SHARED_KEY] * bool(scene.shared)]
    letters = int((width - 2 * MARGIN) / LETTER_WIDTH)
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, letters)]
    return lines if len(lines) <= MAX_LINES else [*lines[: MAX_LINES - 1], "…"]


@figures.own_style()
def sheet(panels: Sequence[Panel], coordinates: bool = True) -> Figure:
    """One figure with a panel for each result."""
    columns = math.ceil(math.sqrt(len(panels)))
    rows = math.ceil(len(panels) / columns)
    sizes = [panel_inches(_board_of(result)) for _, result in panels]
    width, height = columns * max(w for w, _ in sizes), rows * max(h for _, h in sizes)
    shrink = min(1.0, MAX_SHEET_INCHES / max(width, height))
    figure = figures.new_figure(width * shrink, height * shrink)
    figure.set_layout_engine("constrained", h_pad=0.12)  # With less, the top titles are clipped.
    for place, (label, result) in enumerate(panels, 1):
        axes, title = figure.add_subplot(rows, columns, place), _board_of(result).summary
        match result:
            case Board():
                draw_board(axes, Scene(result), coordinates=coordinates)
            case Verdict():
                title += f"\n{_draw_verdict(axes, result)}"
            case Odds():
                _draw_heat_map(axes, result)
                title += f"\n{result.summary}"
        axes.set_title(label + title, color=figures.INK, fontsize=11, parse_math=False)
    return figure


def save_sheet(panels: Sequence[Panel], path: PathLike, budget: Budget, coordinates: bool) -> None:
    """Write a PDF with a page for each panel, or an SVG or PNG with them side by side."""
    if output_format(path, STILL_FORMATS) == "pdf":
        pages = (sheet([panel], coordinates) for panel in budget.track("Drawing", panels))
        figures.save_pages(pages, path)
    else:
        figures.save(sheet(panels, coordinates), path)


def _board_of(result: Board | Verdict | Odds) -> Board:
    if isinstance(result, Verdict):
        return result.analysis.board
    return result if isinstance(result, Board) else result.board


def _draw_verdict(axes: Axes, verdict: Verdict) -> str:
    """Return what the picture shows, in a few words."""
    analysis = verdict.analysis
    only_in_other = sorted(set(analysis.other or ()) - set(analysis.stars))
    draw_board(axes, replace(verdict.scene(), supposed_stars=only_in_other))
    return ", ".join(filter(None, [STATUSES[analysis.status], verdict.grade]))


def _draw_heat_map(axes: Axes, odds: Odds) -> None:
    """Shade each uncertain cell by its odds. A sure cell gets a star, or a cross on green."""
    colours = {chance: to_hex(figures.RAMP(chance)) for chance in set(odds.uncertain.values())}
    fills = dict.fromkeys(odds.sure_empty, SAFE)
    fills |= {cell: colours[chance] for cell, chance in odds.uncertain.items()}
    has_room = max(odds.board.height, odds.board.width) <= MAX_LABELLED_SIDE
    draw_board(axes, odds.scene() if has_room else replace(odds.scene(), labels={}), fills)
    if odds.uncertain and not has_room:
        scale = ScalarMappable(Normalize(0, 100), figures.RAMP)
        bar = axes.figure.colorbar(scale, ax=axes, format="%d%%", fraction=0.015, pad=0.01)
        bar.ax.spines[:].set_visible(False)
        bar.ax.tick_params(length=0, labelsize=8, labelcolor=figures.MUTED)


@views.figure.register
def _board_figure(result: Board | Analysis | Odds) -> Figure:
    return sheet([("", Verdict(result) if isinstance(result, Analysis) else result)])


@views.figure.register
def _ending_figure(explanation: Explanation) -> Figure:
    return scene_figure(explanation.closing_scenes()[0])


@views.figure.register
def _tree_figure(replay: Replay) -> Figure:
    return boxes_figure(replay.tree())


@views.svg.register
def _svg(result: Board | Analysis | Odds | Explanation | Replay) -> str:
    return figures.render(views.figure(result), "svg").decode()


views.pdf.register(tentaizu.Book, book_pdf)
