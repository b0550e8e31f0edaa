"""The routes of scrambled pictures. A picture arrives as a file, and leaves in base64.

The server keeps nothing, so a result that was put right by hand comes back as the same puzzle
with its tiles `pinned`. With every tile pinned, nothing is searched: the seams are only judged.
"""

import base64
import math
from functools import partial
from typing import Any

import numpy as np

from backtrail import jigsaw
from backtrail.core.budget import Budget
from backtrail.core.errors import InputError
from backtrail.core.words import plural
from backtrail.io.images import Photo, encode_png, read_picture, sample_picture
from backtrail.io.pixels import Pixels, Size, TooManyPixels, describe_size
from backtrail.io.sources import is_archive
from backtrail.jigsaw import MAX_TILES, Folder, Reassembly, TileGrid, read_folder, scramble
from backtrail.web.api import Answer, Fields, Route, Upload

MAX_MEGAPIXELS = 25
MAX_PIXELS = MAX_MEGAPIXELS * 10**6
USUAL_TILE_COUNT = 200
MIN_USUAL_TILE = 16
MIN_USUAL_ACROSS = 4


def read_upload(upload: Upload, budget: Budget) -> Photo:
    budget.report("Reading the picture")
    try:
        return read_picture(upload.data, upload.name, max_pixels=MAX_PIXELS)
    except TooManyPixels:
        raise InputError(
            f"{upload.name} is over the page's limit of {MAX_MEGAPIXELS} megapixels. "
            "Make it smaller, or use the command line."
        ) from None


def as_png(pixels: Pixels, budget: Budget, source: Photo | Folder | None = None) -> str:
    """The pixels, with whatever their `source` says of how to show its colours."""
    budget.report("Sending the picture")
    if source is None:
        return as_text(encode_png(pixels))
    return as_text(encode_png(pixels, source.profile, source.chunks))


def as_text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def sample(fields: Fields, budget: Budget) -> Answer:
    return _as_opened(sample_picture(), budget)


def open_picture(fields: Fields, budget: Budget) -> Answer:
    return _as_opened(_source(fields, budget), budget)


def cut(fields: Fields, budget: Budget) -> Answer:
    photo = _source(fields, budget)
    if isinstance(photo, Folder):
        raise InputError("These are loose tiles already. Send one picture to scramble.")
    tile = _tile(fields) or _usual_tile(photo.pixels)
    rotated, mirrored = fields.flag("rotated"), fields.flag("mirrored")
    puzzle = scramble(photo.pixels, tile, rotated, fields.seed(), mirrored=mirrored)
    return {
        "tile": tile,
        "rotated": rotated,
        "mirrored": mirrored,
        **_picture_json(puzzle.picture, photo, puzzle.summary, budget),
    }


def solve(fields: Fields, budget: Budget) -> Answer:
    source = _source(fields, budget)
    result = _reassembled(source, fields, budget)
    if turns := fields.integer("turns", 0, 3, default=0):
        result = result.turn_whole(turns)

    record = {**result.to_json(), "doubtful_seams": result.doubtful_seams}
    lines = [result.verdict, *result.remarks.values()]  # A small screen shows only the first few.
    if original := _optional_picture("original", fields, budget):
        record["is_original"] = np.array_equal(result.picture, original.pixels)
        sentence, record["differing"] = _compared(result, original.pixels)
        certain = (line for code, line in result.remarks.items() if code != "way_up")
        lines = [sentence, result.verdict, *certain]
    text = "\n".join(lines)
    if fields.flag("verdict_only"):
        return {**record, "text": text}
    pixels = result.cropped if fields.flag("crop") else result.picture
    return {**record, **_picture_json(pixels, source, text, budget)}


def _source(fields: Fields, budget: Budget) -> Photo | Folder:
    """One picture, or the loose tiles in several files or a zip."""
    first, *others = files = fields.files()
    if not others and not is_archive(first.data):
        return read_upload(first, budget)
    return read_folder(files if others else first.data, max_pixels=MAX_PIXELS, budget=budget)


def _optional_picture(part: str, fields: Fields, budget: Budget) -> Photo | None:
    return read_upload(fields.files(part)[0], budget) if part in fields.uploads else None


def _reassembled(source: Photo | Folder, fields: Fields, budget: Budget) -> Reassembly:
    reference = _optional_picture("reference", fields, budget)
    settings: dict[str, Any] = {
        "rotated": fields.flag("rotated") if fields.given("rotated") else None,
        "mirrored": fields.flag("mirrored"),
        "reference": reference and reference.pixels,
        "pinned": _pins(fields),
        "budget": budget,
    }
    grid = fields.inner("grid") if fields.given("grid") else None
    if isinstance(source, Folder):
        shape = _shape(grid) if grid else None
        return jigsaw.reassemble_tiles(source, shape, **settings)
    place = _placed(grid) if grid else None
    return jigsaw.reassemble(source.pixels, _tile(fields), grid=place, **settings)


def _pins(fields: Fields) -> list[jigsaw.Pin]:
    what = "[tile, row, column, turns, mirrored] lists of whole numbers"
    pins = fields.items("pinned", list, MAX_TILES, what)
    if any(list(map(type, pin)) != [int] * 5 for pin in pins):
        raise InputError(f"“pinned” must hold {what}.")
    return [jigsaw.Pin(tile, (r, c), turns, bool(flip)) for tile, r, c, turns, flip in pins]


def _shape(grid: Fields) -> Size:
    return grid.integer("rows", 1, MAX_TILES), grid.integer("columns", 1, MAX_TILES)


def _placed(grid: Fields) -> TileGrid:
    """`TileGrid` checks the lengths itself."""
    box: dict[str, Any] = {
        name: grid.values.get(name) for name in ("top", "left", "height", "width")
    }
    return TileGrid(*_shape(grid), **box, gutter=grid.values.get("gutter", 0))


def _compared(result: Reassembly, original: Pixels) -> tuple[str, list[list[int]]]:
    """Whether the result is the original picture, in a sentence, and the cells where it is not."""

    def differing(turns: int, turned: Reassembly, mirrored: bool) -> list[list[int]]:
        tiles = turned.grid.cut(turned.picture)
        tiles = tiles.reshape(*turned.shape, *tiles.shape[1:])
        if mirrored:
            tiles = np.flip(tiles, axis=(1, 3))
        differs = (tiles != turned.grid.cut(original).reshape(tiles.shape)).any(axis=(2, 3, 4))
        as_shown = np.rot90(np.fliplr(differs) if mirrored else differs, -turns)
        return [*np.argwhere(as_shown).tolist()]

    if np.array_equal(result.picture, original):
        return "This is the original picture.", []
    candidates = [
        (differing(turns, turned, mirrored), mirrored, turns)
        for turns, turned in enumerate(map(result.turn_whole, range(4)))
        if turned.picture.shape == original.shape
        for mirrored in sorted({False, result.mirrored})
    ]
    if not candidates:
        return "This is not the original picture.", []
    cells, mirrored, turns = min(candidates, key=lambda each: (len(each[0]), *each[1:]))
    how = " and ".join(word for word, is_so in [("turned", turns), ("mirrored", mirrored)] if is_so)
    if not cells and how:
        return f"This is the original picture, but {how} as a whole.", []
    also = f", and it is {how} as a whole" if how else ""
    differ = plural(len(cells), "tile differs", "tiles differ")
    return f"This is not the original picture: {differ}{also}.", cells


def _tile(fields: Fields) -> Size | None:
    return fields.size("tile") if fields.given("tile") else None


def _usual_tile(pixels: Pixels) -> Size:
    """Square tiles, few enough to be seen on a screen."""
    height, width = pixels.shape[:2]
    side = max(math.isqrt(height * width // USUAL_TILE_COUNT), MIN_USUAL_TILE)
    side |= 1  # Odd, so as not to cut along a JPEG's blocks.
    side = min(side, math.ceil(min(height, width) / MIN_USUAL_ACROSS))
    return side, side


def _as_opened(source: Photo | Folder, budget: Budget) -> Answer:
    if isinstance(source, Folder):
        pixels, text = source.picture, source.summary
    else:
        pixels = source.pixels
        text = f"The picture is {describe_size((pixels.shape[0], pixels.shape[1]))}."
    return {"loose": isinstance(source, Folder), **_picture_json(pixels, source, text, budget)}


def _picture_json(
    pixels: Pixels, source: Photo | Folder, text: str, budget: Budget
) -> dict[str, object]:
    return {"png": as_png(pixels, budget, source), "text": "\n".join([text, *source.notes])}


_picture_route = partial(
    Route, seconds=120, kilobytes=64 * 1024, at_once=2, takes_upload=True, needs_server=True
)
_SOLVING_ADVICE = (
    "Give the tiles' size, say whether they are turned, or use larger tiles. "
    "“backtrail jigsaw solve” has no time limit."
)

ROUTES = (
    Route("/jigsaw/sample", sample, needs_server=True),
    _picture_route("/jigsaw/open", open_picture),
    _picture_route("/jigsaw/cut", cut),
    # Whatever `cut` takes must fit here twice over, as a PNG of up to 8 bytes a pixel.
    _picture_route("/jigsaw/solve", solve, kilobytes=512 * 1024, advice=_SOLVING_ADVICE),
)
