"""Read and write a puzzle as a folder, or a zip, with one file a tile."""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from backtrail.core.budget import Budget, as_budget
from backtrail.core.errors import InputError
from backtrail.core.words import listed, plural
from backtrail.io import PathLike
from backtrail.io.sources import is_archive, open_members, without_shared_folders
from backtrail.jigsaw.assembly.edges import Numbers
from backtrail.jigsaw.limits import MAX_PIXELS, check_tile_count, too_many_pixels
from backtrail.jigsaw.pictures.chunks import Chunks
from backtrail.jigsaw.pictures.pixels import Pixels, widened
from backtrail.jigsaw.pictures.reading import Photo, picture_size, read_picture
from backtrail.jigsaw.pictures.writing import encode_png
from backtrail.jigsaw.tiles.cutting import as_size
from backtrail.jigsaw.tiles.evening import evened, families, turns_to_fit
from backtrail.jigsaw.tiles.grid import Size
from backtrail.jigsaw.tiles.wording import describe

MOST_NOTES = 8

Source = PathLike | bytes | Sequence[tuple[str, bytes]]
Files = dict[str, Callable[[], Path | bytes]]
"""For each name, how to get at the file."""


@dataclass(frozen=True, eq=False)
class Folder:
    """A folder's tiles, their files' names, and the other names with why each was skipped.

    The tiles have been brought to one size. `turns` are the quarter turns that this took.
    """

    tiles: Pixels
    names: tuple[str, ...]
    skipped: dict[str, str]
    profile: bytes | None
    notes: tuple[str, ...]
    turns: Numbers | None = None
    chunks: Chunks = ()


def read_folder(
    path: Source,
    tile: int | Size | None = None,
    *,
    rotated: bool | None = None,
    most_pixels: int = MAX_PIXELS,
    budget: Budget | None = None,
) -> Folder:
    """Read the pictures of about the size `tile`, or of the commonest size, and skip the rest.

    Give a folder, a zip, a zip's bytes, or a list of files as names with bytes. Oblongs that lie
    the other way are tiles too, unless `rotated` is False.
    """
    budget, may_turn = as_budget(budget), rotated is not False
    wanted = None if tile is None else as_size(tile, "tile size")
    with _opened(path) as (place, files, skipped):
        sizes = _survey(files, skipped, budget)
        if not sizes:
            why = "".join(f" Skipped {name}: {skipped[name]}." for name in list(skipped)[:1])
            raise InputError(f"There are no pictures in {place}.{why} Give the tiles themselves.")
        usual = wanted or _commonest_size(Counter(sizes.values()), may_turn, place)
        for name, size in list(sizes.items()):
            if turns_to_fit(size, usual, may_turn) is None:
                skipped[name] = f"it is {describe(size)}, and the tiles are {describe(usual)}"
                del sizes[name]
        if not sizes:
            raise InputError(
                f"No picture in {place} is {describe(usual)}. Leave out the size, or correct it.",
                option="tile",
            )
        check_tile_count(len(sizes))
        if len(sizes) * usual[0] * usual[1] > min(most_pixels, MAX_PIXELS):
            raise too_many_pixels(f"The puzzle in {place}", min(most_pixels, MAX_PIXELS))
        photos = _read(files, sizes, skipped, budget)
    if not photos:
        raise InputError(f"Every tile in {place} is truncated or damaged. Copy them again.")
    tiles, turns = evened(widened([photo.pixels for photo in photos.values()]), usual)
    colours = Counter((photo.profile, photo.chunks) for photo in photos.values())
    [((profile, chunks), _)] = colours.most_common(1)
    skipped = dict(sorted(skipped.items()))
    notes = _notes(skipped, photos)
    if uneven := sum(sorted(sizes[name]) != sorted(tiles.shape[1:3]) for name in photos):
        even = describe((tiles.shape[1], tiles.shape[2]))
        notes += (f"Stretched or shrank {plural(uneven, 'tile')} a little, to {even}.",)
    return Folder(tiles, tuple(photos), skipped, profile, notes, turns, chunks)


@contextmanager
def _opened(source: Source) -> Iterator[tuple[str, Files, dict[str, str]]]:
    """What to call the source, its files, and why each other entry is no file."""
    if isinstance(source, list | tuple):
        yield "the files", _by_name([(name, partial(bytes, data)) for name, data in source]), {}
    elif not isinstance(source, str | bytes | os.PathLike):
        raise InputError(f"Give a folder, a zip or a list of files, not {type(source).__name__}.")
    elif isinstance(source, bytes) or is_archive(source):
        with open_members(source) as members:
            place = "the zip" if isinstance(source, bytes) else os.fspath(source)
            yield (
                place,
                _by_name(
                    [(member.name, member.read) for member in without_shared_folders(members)]
                ),
                {},
            )
    else:
        try:
            entries = sorted(Path(source).iterdir())
        except OSError as error:
            raise InputError(f"Cannot read {source}: {error.strerror}.") from None
        files: Files = {entry.name: partial(Path, entry) for entry in entries if entry.is_file()}
        others = {
            entry.name: "it is a folder" if entry.is_dir() else "it is not a file"
            for entry in entries
            if entry.name not in files
        }
        yield os.fspath(source), files, others


def _by_name(files: list[tuple[str, Callable[[], Path | bytes]]]) -> Files:
    """Two files of one name are both kept."""
    named: Files = {}
    seen: Counter[str] = Counter()
    for name, fetch in files:
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name} ({seen[name]})"] = fetch
    return named


def _survey(files: Files, skipped: dict[str, str], budget: Budget) -> dict[str, Size]:
    """The size of each picture. The other files are added to `skipped`."""
    sizes = {}
    for done, (name, fetch) in enumerate(files.items()):
        budget.report("Looking at files", done, len(files))
        try:
            file = fetch()
        except InputError as error:
            skipped[name] = "it" + str(error).removeprefix(name).removesuffix(".")
            continue
        try:
            sizes[name] = picture_size(file)
        except InputError:
            skipped[name] = "it is not a picture that can be read"
    return sizes


def _read(
    files: Files, sizes: dict[str, Size], skipped: dict[str, str], budget: Budget
) -> dict[str, Photo]:
    photos = {}
    for done, (name, size) in enumerate(sizes.items()):
        budget.report("Reading tiles", done, len(sizes))
        try:
            photo = read_picture(files[name](), name)
        except InputError:
            skipped[name] = "it is truncated or damaged"
            continue
        if photo.pixels.shape[:2] == size:
            photos[name] = photo
        else:  # A PNG may name its rotation only after its pixels.
            skipped[name] = "its EXIF rotation gives it another size than the tiles"
    return photos


def _commonest_size(sizes: Counter[Size], may_turn: bool, place: str) -> Size:
    (most, usual), *others = families(sizes, may_turn)
    for count, other in others:
        if count == most and turns_to_fit(other, usual, may_turn) is None:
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
    notes = skips[:MOST_NOTES]
    if len(skips) > MOST_NOTES:
        notes.append(f"Skipped {plural(len(skips) - MOST_NOTES, 'more file')}.")
    notes += changes[:1]
    if len(changes) > 1:
        notes.append(f"There are {plural(len(changes) - 1, 'more such note')} on other tiles.")
    return tuple(notes)


def check_new_folder(path: Path) -> None:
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


def write_folder(
    tiles: Pixels,
    path: PathLike,
    profile: bytes | None = None,
    *,
    chunks: Chunks = (),
    budget: Budget | None = None,
) -> None:
    """Write one PNG a tile, numbered as they come, into a new or empty folder: all or none."""
    budget = as_budget(budget)
    target = Path(os.path.realpath(path))
    check_new_folder(Path(path))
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
