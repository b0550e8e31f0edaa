"""Steps set out in the terminal."""

import shutil
import sys
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

from backtrail.cli.tentaizu._text import board_text

if TYPE_CHECKING:
    from backtrail.render.tentaizu.storyboard import Scene

WIDEST = 100


def wrapped(paragraphs: Iterable[str], lead: str = "") -> str:
    """Paragraphs that hang from `lead`. Only a terminal gets them folded to its width."""
    width = min(shutil.get_terminal_size().columns - 1, WIDEST) - len(lead)
    lines = list(paragraphs)
    if sys.stdout.isatty():
        lines = [line for text in lines for line in textwrap.wrap(text, max(width, 30))]
    return lead + ("\n" + " " * len(lead)).join(lines)


def scene_text(scene: "Scene") -> str:
    """A scene's board. A supposed star is `+`, a cell supposed empty `o`, and a shared cell `~`."""
    labels = dict.fromkeys(scene.supposed_stars, "+") | dict.fromkeys(scene.supposed_empty, "o")
    labels |= dict.fromkeys(scene.shared, "~")
    return board_text(
        scene.board,
        stars=scene.stars,
        empty=scene.empty,
        lit=scene.lit,
        fresh=scene.fresh,
        wrong=scene.wrong,
        labels={cell: symbol for cell, symbol in labels.items() if cell not in scene.empty},
    )
