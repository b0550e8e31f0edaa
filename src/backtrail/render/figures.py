"""The shared look of every figure, and saving figures and animations.

Importing this module imports Matplotlib. Figures are made without pyplot, so they need no screen
and work on any thread. Whatever builds or measures one does so under `own_style`.
Draw a user's text with `parse_math=False`, so that a `$` stays a `$`.
"""

import io
import itertools
import sys
import textwrap
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from PIL import Image

from backtrail.io import PathLike
from backtrail.io.writing import STILL_FORMATS, atomic_write, output_format

INK = "#1d2440"
MUTED = "#6b7391"
LINE = "#c3c8da"
SHADE = "#eceef6"
PAPER = "#ffffff"
GOLD = "#e0a100"
PALE_GOLD = "#fdf0c4"
BLUE = "#3d63c9"
PALE_BLUE = "#dbe5fb"
RED = "#c8372d"
PALE_RED = "#fadfdc"
GREEN = "#23855b"

# From pale to dark, so that order and odds still read in grey and to colour-blind eyes.
RAMP = LinearSegmentedColormap.from_list("backtrail", ["#fff8de", "#f3cf62", "#5f86d6", INK])

PNG_DPI = 150
LAST_FRAME_MILLISECONDS = 2500


_style_lock = threading.Lock()
_style_users = 0
_users_settings = ExitStack()


@contextmanager
def own_style() -> Iterator[None]:
    """Set the user's matplotlibrc aside for a block or, as a decorator, for a function.

    The settings are one global, so the first thread in sets them aside and the last one out puts
    them back.
    """
    global _style_users
    with _style_lock:
        if not _style_users:
            _users_settings.enter_context(matplotlib.style.context("default"))
        _style_users += 1
    try:
        yield
    finally:
        with _style_lock:
            _style_users -= 1
            if not _style_users:
                _users_settings.close()


class Drawing(Figure):
    """A figure that shows itself in a notebook, even before pyplot is imported."""

    _shown_in_cell: int | None = None

    @own_style()
    def draw(self, renderer: RendererBase) -> None:
        super().draw(renderer)

    def _ipython_display_(self) -> None:
        """Once a cell, since a figure that is shown and then returned would appear twice."""
        from IPython.core.getipython import get_ipython
        from IPython.display import Image, display

        cell = getattr(get_ipython(), "execution_count", None)
        if cell is None or cell != self._shown_in_cell:
            self._shown_in_cell = cell
            display(Image(render(self, "png")))


@own_style()
def new_figure(width: float, height: float) -> Figure:
    """A blank figure, sized in inches, that lays itself out."""
    figure = Drawing(figsize=(width, height), facecolor=PAPER, layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def style_chart(axes: Axes) -> None:
    """Give a chart quiet axes and grid lines."""
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(LINE)
    axes.tick_params(color=LINE, labelcolor=INK)
    axes.grid(color=SHADE)
    axes.set_axisbelow(True)


def write_title(figure: Figure, title: str) -> None:
    figure.set_layout_engine("constrained", w_pad=0.12, h_pad=0.1)
    lines = textwrap.fill(title, round(8 * figure.get_figwidth()))
    figure.suptitle(lines, color=INK, fontsize=13, weight="bold", parse_math=False)


def ink_on(share: float) -> str:
    """A colour for text that can be read on `RAMP(share)`."""
    return PAPER if share > 0.64 else INK


@own_style()
def render(figure: Figure, kind: str) -> bytes:
    """The figure as the bytes of an SVG, PNG or PDF file."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=PNG_DPI)
    return buffer.getvalue()


def save(figure: Figure, path: PathLike) -> None:
    """Write one figure as SVG, PNG or PDF, by the file's extension."""
    data = render(figure, output_format(path, STILL_FORMATS))
    with atomic_write(path) as stream:
        stream.write(data)


@own_style()
def save_pages(pages: Iterable[Figure], path: PathLike, title: str | None = None) -> None:
    """Write a PDF file with one page a figure."""
    from matplotlib.backends.backend_pdf import PdfPages

    metadata = {"Title": title} if title else None
    with atomic_write(path) as stream, PdfPages(stream, metadata=metadata) as document:
        for page in pages:
            document.savefig(page, dpi=PNG_DPI)


@own_style()
def to_image(figure: Figure) -> Image.Image:
    """The figure's pixels, at its own resolution."""
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    return Image.frombytes("RGBA", size, pixels).convert("RGB")


class Backdrop:
    """A figure that is drawn once, so that each frame of an animation paints only what moves."""

    def __init__(self, figure: Figure) -> None:
        self.canvas = FigureCanvasAgg(figure)
        self.canvas.draw()
        self.pixels = self.canvas.copy_from_bbox(figure.bbox)

    def frame(self, moving: Iterable[Artist]) -> Image.Image:
        self.canvas.restore_region(self.pixels)
        for artist in moving:
            self.canvas.figure.draw_artist(artist)
        size = self.canvas.get_width_height()
        return Image.frombytes("RGBA", size, self.canvas.buffer_rgba()).convert("RGB")


@own_style()
def save_gif(frames: Iterable[Figure | Image.Image], path: PathLike, milliseconds: int) -> None:
    """Write frames of one size as a GIF that rests on the last before it starts again."""
    images = (to_image(frame) if isinstance(frame, Figure) else frame for frame in frames)
    first, *rest = (image.quantize(method=Image.Quantize.FASTOCTREE) for image in images)
    durations = [*itertools.repeat(milliseconds, len(rest)), LAST_FRAME_MILLISECONDS]
    with atomic_write(path) as stream:
        first.save(stream, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


def show(figure: Figure) -> None:
    """Show the figure in the notebook or in a window. With neither, do nothing."""
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        ipython.display.display(figure)
        return

    from matplotlib import pyplot

    pyplot.figure(figure)
    if figure.canvas.required_interactive_framework:
        pyplot.show()
    else:
        pyplot.close(figure)
