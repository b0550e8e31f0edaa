"""One picture a step: the board above, and the step's words below it."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from matplotlib.figure import Figure

from backtrail.core.budget import Budget
from backtrail.core.errors import LimitReached
from backtrail.io import PathLike
from backtrail.io.writing import output_format
from backtrail.render import figures
from backtrail.render.tentaizu.boards import draw_board, panel_inches
from backtrail.tentaizu import Scene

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
    kept = _within_limit(stories, kind)
    scenes = [scene for story in kept for scene in story]
    if kind == "gif":
        layouts = [PictureSize.to_fit(scenes)] * len(scenes)
    else:
        layouts = [layout for story in kept for layout in [PictureSize.to_fit(story)] * len(story)]

    def pictures() -> Iterator[Figure]:
        for done, (scene, layout) in enumerate(zip(scenes, layouts, strict=True)):
            budget.report("Drawing", done, len(scenes))
            yield scene_figure(scene, layout)

    if kind == "gif":
        figures.save_gif(pictures(), path, FRAME_MILLISECONDS)
    else:
        figures.save_pages(pictures(), path, "Tentaizu, step by step")


def _within_limit(stories: Iterable[Iterable[Scene]], kind: str) -> list[list[Scene]]:
    room, kept = MAX_PICTURES[kind], []
    for story in stories:
        kept.append(list(islice(story, room + 1)))
        room -= len(kept[-1])
        if room < 0:
            raise LimitReached(
                f"The steps are over the limit of {MAX_PICTURES[kind]:,} pictures in one "
                f"{kind.upper()}, so none was written."
            )
    return kept


def _caption_lines(scene: Scene, width: float) -> list[str]:
    supposing = scene.supposed_stars or scene.supposed_empty
    paragraphs = [*scene.caption, *[KEY] * bool(supposing), *[SHARED_KEY] * bool(scene.shared)]
    letters = int((width - 2 * MARGIN) / LETTER_WIDTH)
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, letters)]
    return lines if len(lines) <= MAX_LINES else [*lines[: MAX_LINES - 1], "…"]
