"""How a user's text, in any script, is set in type.

Text is cut into *runs*, each of which is set in the first of these ways that suits it:

1. in DejaVu Sans, which comes with Matplotlib, so that a page looks the same everywhere;
2. as outlines, which Matplotlib joins, reorders and takes from any font that is installed;
3. in one of the standard fonts for Chinese, Japanese and Korean that a PDF's reader supplies.
"""

import unicodedata
from contextlib import suppress
from functools import cache, lru_cache
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np
from matplotlib import get_data_path
from matplotlib.font_manager import findSystemFonts, get_font
from matplotlib.ft2font import FT2Font
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from reportlab.pdfbase.ttfonts import TTFont

from backtrail.core.errors import InputError
from backtrail.core.words import visible

Weight = Literal["normal", "bold"]

FOLDER = f"{get_data_path()}/fonts/ttf"
FILES = {"normal": f"{FOLDER}/DejaVuSans.ttf", "bold": f"{FOLDER}/DejaVuSans-Bold.ttf"}
OUTLINE_SIZE = 100
# Each with an encoding that has the same characters.
STANDARD_FONTS = {"STSong-Light": "gbk", "HeiseiKakuGo-W5": "cp932", "HYGothic-Medium": "cp949"}
NEEDS_SHAPING = {"R", "AL", "AN", "NSM"}  # Unicode's classes for right to left, and for accents.


class Run(NamedTuple):
    """Text in the ReportLab `font`, or else as a `shape`. Both are measured in the font's size."""

    text: str
    width: float
    font: str
    shape: Path | None = None


@lru_cache(maxsize=4096)
def runs(text: str, weight: Weight) -> list[Run]:
    """One line, ready to draw. A character that no font has is spelt out, as in Python."""
    text = "".join(c if _can_print(c) else ascii(c)[1:-1] for c in _normalised(text))
    found = []
    for standard, characters in groupby(text, _standard_font):
        part, font = "".join(characters), standard or _own_font(weight)
        if standard or all(_is_plain(character, weight) for character in part):
            found.append(Run(part, stringWidth(part, font, 1), font))
        else:
            shape = outline(part, weight)
            right = float(np.max(np.asarray(shape.vertices)[:, 0], initial=0))
            spaces = part[len(part.rstrip()) :]
            found.append(Run(part, right + stringWidth(spaces, font, 1), font, shape))
    return found


def outline(text: str, weight: Weight) -> Path:
    """The text at size 1, with its baseline starting at the origin and y running down."""
    places, glyphs, _ = text_to_path.get_glyphs_with_font(_font_for(text, weight), text)
    shapes = [Path(glyphs[name][0] + (x, y), glyphs[name][1]) for name, x, y, _ in places]
    scale = Affine2D().scale(1 / OUTLINE_SIZE, -1 / OUTLINE_SIZE)
    return Path.make_compound_path(*shapes).transformed(scale)


def printable(text: str, name: str = "The title") -> str:
    """The text with its accents joined to their letters, or an error that calls it `name`."""
    lines = text.strip().splitlines()
    for character in "".join(lines).replace("\t", " "):
        if not _can_print(character):
            raise InputError(
                f"{name} has {character!r} (U+{ord(character):04X}), which no font on this "
                "computer can print. Leave it out, or install a font that has it."
            )
    return "\n".join(map(_normalised, lines))


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFC", visible(text.replace("\t", " ")))


@cache
def _own_font(weight: Weight) -> str:
    name = f"Backtrail-{weight}"
    registerFont(TTFont(name, FILES[weight]))
    return name


@cache
def _is_plain(character: str, weight: Weight) -> bool:
    is_shaped = unicodedata.bidirectional(character) in NEEDS_SHAPING
    return not is_shaped and _has(FILES[weight], character)


def _can_print(character: str) -> bool:
    return bool(_file_with(character) or _standard_font(character))


@cache
def _standard_font(character: str) -> str | None:
    """The reader's font for a character that no font on this computer has."""
    if character.isprintable() and not _file_with(character):
        for name, encoding in STANDARD_FONTS.items():
            if character.encode(encoding, "ignore"):
                registerFont(UnicodeCIDFont(name))
                return name
    return None


def _font_for(text: str, weight: Weight) -> FT2Font:
    """Ours, which falls back on others for the characters that it lacks."""
    files = dict.fromkeys([FILES[weight], *filter(None, map(_file_with, text))])
    font = get_font(list(files))
    font.set_size(OUTLINE_SIZE, 72)
    return font


def _has(file: str, character: str) -> bool:
    return get_font(file).get_char_index(ord(character)) > 0


@cache
def _file_with(character: str) -> str | None:
    """Our own font if it has the character, or else an installed one that does."""
    if _has(FILES["normal"], character):
        return FILES["normal"]
    return next((file for file in _installed_files() if _has(file, character)), None)


@cache
def _installed_files() -> list[str]:
    """The plainest first."""
    fonts = []
    for file in findSystemFonts():
        with suppress(OSError, RuntimeError):
            if (font := FT2Font(file)).scalable:  # Some hold only bitmaps.
                is_plain = font.style_name in ("Regular", "Book")
                fonts.append((not is_plain, "Sans" not in font.family_name, file))
    return [file for *_, file in sorted(fonts)]
