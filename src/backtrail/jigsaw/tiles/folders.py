"""Loose tiles: as a folder or a zip with one file a tile, or as arrays of nearly one size."""

import io
import math
import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from backtrail.core.budget import Budget, as_budget
from backtrail.core.errors import InputError
from backtrail.core.words import listed, plural
from backtrail.io import PathLike
from backtrail.io.images import Chunks, Photo, encode_png, picture_size, read_picture
from backtrail.io.pixels import (
    MAX_PIXELS,
    Pixels,
    Size,
    as_array,
    as_size,
    check_pixel_count,
    describe_size,
    widened,
)
from backtrail.io.sources import Member, open_members, without_shared_folders
from backtrail.io.text import MAX_FILE_BYTES
from backtrail.jigsaw.assembly.edges import HOLE, Numbers
from backtrail.jigsaw.tiles.grid import check_tile_count, join

MAX_NOTES = 8
MIN_TILES_IN_FOLDER = 4
"""Sub-folders are looked into until there are so many pictures."""
MAX_SIZE_DIFFERENCE = 2
"""The most pixels by which a tile's side may differ from the usual. Tiny tiles get less."""

Source = PathLike | bytes | Sequence[tuple[str, bytes]]


@dataclass(frozen=True, eq=False)
class Folder:
    """A folder's tiles, their files' names, and the other names with why each was skipped.

    The tiles have been brought to one size. `turns` are the quarter turns that this took.
    """

    tiles: Pixels
    turns: Numbers
    names: tuple[str, ...]
    skipped: dict[str, str]
    notes: tuple[str, ...]
    profile: bytes | None
    chunks: Chunks

    @property
    def summary(self) -> str:
        return f"{plural(len(self.tiles), 'loose tile')} of {describe_size(self.tiles.shape[1:3])}."

    @property
    def picture(self) -> Pixels:
        """The tiles in the order of their files, in a block that is about square."""
        count, height, width = self.tiles.shape[:3]
        columns = min(math.ceil(math.sqrt(count * height / width)), count)
        numbers = np.pad(np.arange(count), (0, -count % columns), constant_values=HOLE)
        return join(self.tiles, numbers.reshape(-1, columns))


def read_folder(
    path: Source,
    tile: int | Size | None = None,
    *,
    rotated: bool | None = None,
    max_pixels: int = MAX_PIXELS,
    budget: Budget | None = None,
) -> Folder:
    """Read the pictures of about the size `tile`, or of the commonest size, and skip the rest.

    Give a folder, a zip, a zip's bytes, or a list of files as names with bytes. Oblongs that lie
    the other way are tiles too, unless `rotated` is False.
    """
    budget, may_turn = as_budget(budget), rotated is not False
    wanted = None if tile is None else as_size(tile, "tile size")
    with _opened(path) as (place, files):
        sizes, skipped = _measure_pictures(files, budget)
        if not sizes:
            raise InputError(f"There are no pictures in {place}. Give the tiles themselves.")
        usual = wanted or _commonest_size(Counter(sizes.values()), may_turn, place)
        for name, size in list(sizes.items()):
            if _turns_to_fit(size, usual, may_turn) is None:
                skipped[name] = (
                    f"it is {describe_size(size)}, and the tiles are {describe_size(usual)}"
                )
                del sizes[name]
        if not sizes:
            raise InputError(
                f"No picture in {place} is {describe_size(usual)}. "
                "Leave out the size, or correct it.",
                option="tile",
            )
        check_tile_count(len(sizes))
        area = len(sizes) * usual[0] * usual[1]
        check_pixel_count(area, f"The puzzle in {place}", min(max_pixels, MAX_PIXELS))
        photos = _read(files, sizes, skipped, budget)
    if not photos:
        raise InputError(f"Every tile in {place} is truncated or damaged. Copy them again.")
    tiles, turns = _resized(widened([photo.pixels for photo in photos.values()]), usual)
    colours = Counter((photo.profile, photo.chunks) for photo in photos.values())
    [((profile, chunks), _)] = colours.most_common(1)
    skipped = dict(sorted(skipped.items()))
    notes = _notes(skipped, photos)
    if uneven := sum(sorted(sizes[name]) != sorted(tiles.shape[1:3]) for name in photos):
        even = describe_size(tiles.shape[1:3])
        notes += (f"Stretched or shrank {plural(uneven, 'tile')} a little, to {even}.",)
    return Folder(tiles, turns, tuple(photos), skipped, notes, profile, chunks)


def stack_tiles(tiles: Pixels | Sequence[Pixels], may_turn: bool) -> tuple[Pixels, Numbers]:
    """A caller's tiles at one size, and the quarter turns that this took."""
    if not isinstance(tiles, np.ndarray | list | tuple) or len(tiles) == 0:
        raise InputError("Give the tiles as a list of one or more arrays, or as one array of them.")
    check_tile_count(len(tiles))
    arrays = [np.atleast_3d(as_array(tile, f"Tile {index}")) for index, tile in enumerate(tiles)]
    sizes = [(tile.shape[0], tile.shape[1]) for tile in arrays]
    (_, usual), *_ = _size_groups(Counter(sizes), may_turn)
    model = arrays[sizes.index(usual)]
    for index, (tile, size) in enumerate(zip(arrays, sizes, strict=True)):
        same_kind = (tile.shape[2], tile.dtype) == (model.shape[2], model.dtype)
        if not same_kind or _turns_to_fit(size, usual, may_turn) is None:
            raise InputError(
                f"Tile {index} is {tile.shape} of {tile.dtype}, but tile {sizes.index(usual)} is "
                f"{model.shape} of {model.dtype}. Give tiles of one size and type."
            )
    check_pixel_count(len(arrays) * usual[0] * usual[1], "The puzzle")
    return _resized(arrays, usual)


def write_folder(
    tiles: Sequence[Pixels],
    path: PathLike,
    profile: bytes | None = None,
    *,
    chunks: Chunks = (),
    budget: Budget | None = None,
) -> None:
    """Write one PNG a tile, numbered as they come, into a new or empty folder: all or none."""
    budget = as_budget(budget)
    target = Path(os.path.realpath(path))
    _check_new_folder(Path(path))
    draft = (target if target.exists() else target.parent) / f".backtrail-{os.urandom(6).hex()}"
    try:
        draft.mkdir()
        for done, tile in enumerate(tiles):
            budget.report("Writing tiles", done, len(tiles))
            name = f"tile-{done + 1:0{len(str(len(tiles)))}}.png"
            (draft / name).write_bytes(encode_png(tile, profile, chunks))
        if draft.parent == target:  # An empty folder is filled, since a shell may stand in it.
            for file in sorted(draft.iterdir()):
                file.rename(target / file.name)
        else:
            draft.rename(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def _opened(source: Source) -> Iterator[tuple[str, dict[str, Member]]]:
    """What to call the source, and its files by name."""
    if isinstance(source, list | tuple):
        members = [Member(name, len(data), 0, partial(bytes, data)) for name, data in source]
        yield "the files", _by_name(members)
    elif isinstance(source, str | bytes | os.PathLike):
        with open_members(source) as members:
            place = "the zip" if isinstance(source, bytes) else os.fspath(source)
            yield place, _by_name(without_shared_folders(members))
    else:
        raise InputError(f"Give a folder, a zip or a list of files, not {type(source).__name__}.")


def _by_name(members: list[Member]) -> dict[str, Member]:
    """Two files of one name are both kept."""
    named = {}
    seen: Counter[str] = Counter()
    for member in members:
        seen[name := member.name] += 1
        named[name if seen[name] == 1 else f"{name} ({seen[name]})"] = member
    return named


def _measure_pictures(
    files: dict[str, Member], budget: Budget
) -> tuple[dict[str, Size], dict[str, str]]:
    """The size of each picture, and why each other file is skipped."""
    sizes: dict[str, Size] = {}
    skipped, deepest = {}, 0
    for done, name in enumerate(sorted(files, key=lambda name: name.count("/"))):
        budget.report("Looking at files", done, len(files))
        if len(sizes) < MIN_TILES_IN_FOLDER:
            deepest = name.count("/")
        if name.count("/") > deepest:
            skipped[name] = "it is in a sub-folder"
        elif size := _size_of(files[name]):
            sizes[name] = size
        else:
            skipped[name] = "it is not a picture that can be read"
    return sizes, skipped


def _size_of(file: Member) -> Size | None:
    if file.size > MAX_FILE_BYTES:
        return None
    # Only a tile counts as an input, so that an earlier result among the tiles may be replaced.
    with file.path.open("rb") if file.path else io.BytesIO(file.read()) as stream:
        try:
            return picture_size(stream)
        except InputError:
            return None


def _read(
    files: dict[str, Member], sizes: dict[str, Size], skipped: dict[str, str], budget: Budget
) -> dict[str, Photo]:
    photos = {}
    for name, size in budget.track("Reading tiles", sizes.items()):
        data = files[name].read()
        try:
            photo = read_picture(data, name)
        except InputError:
            skipped[name] = "it is truncated or damaged"
            continue
        if photo.pixels.shape[:2] == size:
            photos[name] = photo
        else:  # A PNG may name its rotation only after its pixels.
            skipped[name] = "its EXIF rotation gives it another size than the tiles"
    return photos


def _commonest_size(sizes: Counter[Size], may_turn: bool, place: str) -> Size:
    (most, usual), *others = _size_groups(sizes, may_turn)
    for count, other in others:
        if count == most and _turns_to_fit(other, usual, may_turn) is None:
            tied = listed(f"{height}x{width}" for height, width in sorted([usual, other]))
            raise InputError(
                f"No size of picture is the commonest in {place}: {tied} have "
                f"{plural(most, 'file')} each. Give the tiles' size.",
                option="tile",
            )
    return usual


def _notes(skipped: dict[str, str], photos: dict[str, Photo]) -> tuple[str, ...]:
    skips = [f"Skipped {name}: {reason}." for name, reason in skipped.items()]
    changes = [note for photo in photos.values() for note in photo.notes]
    notes = skips[:MAX_NOTES]
    if len(skips) > MAX_NOTES:
        notes.append(f"Skipped {plural(len(skips) - MAX_NOTES, 'more file')}.")
    notes += changes[:1]
    if len(changes) > 1:
        notes.append(f"There are {plural(len(changes) - 1, 'more such note')} on other tiles.")
    return tuple(notes)


def _turns_to_fit(size: Size, usual: Size, may_turn: bool) -> int | None:
    """0 or 1 quarter turns after which a tile is of nearly the usual size, or else None.

    >>> _turns_to_fit((480, 319), (320, 480), True), _turns_to_fit((20, 24), (20, 20), True)
    (1, None)
    """
    leeway = min(MAX_SIZE_DIFFERENCE, min(usual) // 6)
    for turns, sides in enumerate([size, size[::-1]][: 1 + may_turn]):
        if max(abs(sides[0] - usual[0]), abs(sides[1] - usual[1])) <= leeway:
            return turns
    return None


def _size_groups(sizes: Counter[Size], may_turn: bool) -> list[tuple[int, Size]]:
    """The commonest sizes, each with how many tiles nearly have it, the largest group first."""
    common = sorted(sizes, key=lambda size: (-sizes[size], size))[:64]

    def members(usual: Size) -> int:
        return sum(
            n for size, n in sizes.items() if _turns_to_fit(size, usual, may_turn) is not None
        )

    return sorted(((members(usual), usual) for usual in common), key=lambda group: -group[0])


def _resized(tiles: Sequence[Pixels], usual: Size) -> tuple[Pixels, Numbers]:
    """The tiles at the usual size, and the quarter turns that each was given.

    Lines are dropped or repeated in the middle, so that every edge stays as it was.
    """
    # Squares that were cut unevenly may be turned any way.
    uneven = len({tile.shape for tile in tiles}) > 1
    if uneven and abs(usual[0] - usual[1]) <= MAX_SIZE_DIFFERENCE:
        usual = max(usual), max(usual)
    stack = np.empty((len(tiles), *usual, tiles[0].shape[2]), tiles[0].dtype)
    turns = np.zeros(len(tiles), np.intp)
    for index, tile in enumerate(tiles):
        if tile.shape[:2] != usual:
            turns[index] = _turns_to_fit((tile.shape[0], tile.shape[1]), usual, True) or 0
            tile = np.rot90(tile, turns[index])
            ys, xs = (np.linspace(0, tile.shape[axis] - 1, usual[axis]) for axis in (0, 1))
            tile = tile[np.ix_(ys.round().astype(np.intp), xs.round().astype(np.intp))]
        stack[index] = tile
    return stack, turns


def _check_new_folder(path: Path) -> None:
    """Refuse a place where new tiles would mix with other files."""
    try:
        taken = os.path.lexists(path) and (not path.is_dir() or any(path.iterdir()))
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    if taken:
        raise InputError(
            f"{path} exists and is not an empty folder, so the tiles would mix with what is "
            "there. Choose a new name."
        )
