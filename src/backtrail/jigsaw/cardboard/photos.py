"""Read the pictures, and find the pieces in them. Say what was left out, and what to change."""

import io
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from backtrail.core.budget import Budget, as_budget, wait_for
from backtrail.core.errors import InputError
from backtrail.core.words import first_few, plural
from backtrail.io.images import read_picture
from backtrail.io.pixels import Pixels, as_array, standard
from backtrail.io.sources import Member, is_archive, is_folder, open_members, without_shared_folders
from backtrail.io.text import source_name
from backtrail.jigsaw.assembly.edges import Floats
from backtrail.jigsaw.cardboard.camera import MAX_SLANT, find_camera
from backtrail.jigsaw.cardboard.limits import (
    MAX_DETECTIONS,
    MAX_PICTURES,
    MIN_PIECE_PIXELS,
    check_count,
)
from backtrail.jigsaw.cardboard.outlines import (
    SIDE_POINTS,
    Outline,
    Points,
    as_pairs,
    centroid,
    outward,
)
from backtrail.jigsaw.cardboard.segmentation import Segmentation, segment
from backtrail.jigsaw.cardboard.tracing import Sampler

SIDE_COLOURS = SIDE_POINTS // 2
INSETS = np.array([0.02, 0.03, 0.04])
"""Colours are read so far inside, as shares of the piece's width: past the cut's own shine."""
PREVIEW_SIDE = 1600
MAX_NAMED = 4
GRID_ONLY = "Only puzzles whose pieces have four sides and lie in a grid can be solved."
RETAKE = "Lay the pieces apart on a plain, matt background of a colour that they lack."


@dataclass(frozen=True, eq=False)
class Crop:
    """A part of a picture, kept as a JPEG file so that thousands of them take little memory."""

    jpeg: bytes
    origin: complex
    """Where its top left corner is in the picture."""
    step: float
    """How many of the picture's pixels make one of its own."""

    @classmethod
    def of(cls, image: Image.Image, origin: complex, step: float) -> "Crop":
        image.save(file := io.BytesIO(), "JPEG", quality=90, subsampling=0)
        return cls(file.getvalue(), origin, step)

    @classmethod
    def preview(cls, image: Image.Image, step: float = 1) -> "Crop":
        shrink = max(max(image.size) / PREVIEW_SIDE, 1)
        width, height = (max(round(side / shrink), 1) for side in image.size)
        return cls.of(image.resize((width, height), Image.Resampling.BOX), 0j, step * shrink)

    def image(self) -> Image.Image:
        return Image.open(io.BytesIO(self.jpeg)).convert("RGB")


@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    """One of the pictures, and what was in it besides whole pieces."""

    name: str
    width: int
    height: int
    preview: Crop | None = None
    """Kept unless it shows just one piece."""
    cut_off: int = 0
    clumps: tuple[Points, ...] = ()
    """The outlines of pieces that touch, and could not be parted."""
    others: tuple[Points, ...] = ()
    """The outlines of shapes that have a piece's size, but not its four sides."""
    built: tuple[Points, ...] = ()
    """The rims of the parts that may be joined already, and of the holes in them."""
    slant: float = 0.0
    """How many degrees the camera was off level, if that was corrected."""

    @property
    def left_out(self) -> list[Floats]:
        """The outlines of the clumps and of the other shapes, as point × (x, y)."""
        return [as_pairs(ring) for ring in (*self.clumps, *self.others)]


@dataclass(frozen=True, eq=False, repr=False)
class Detection:
    """A piece in a picture: the `file`, and its `centre` and `outline` in that file's pixels."""

    picture: Picture
    ring: Points
    corners: Points
    """Side 0 starts at the first."""
    sides: Points
    """4 × SIDE_POINTS: the sides as they would look from straight above."""
    colours: Floats
    """4 × SIDE_COLOURS × RGB: the colours just inside each side."""
    crop: Crop | None
    """None for a bare silhouette."""
    alternatives: tuple["Detection", ...] = ()
    """Other outlines that the piece may have, where the picture leaves a doubt."""

    @property
    def file(self) -> str:
        return self.picture.name

    @property
    def centre(self) -> tuple[float, float]:
        """The centre of gravity, as x and y."""
        centre = centroid(self.ring)
        return round(centre.real, 1), round(centre.imag, 1)

    @property
    def outline(self) -> Floats:
        """Point × (x, y), clockwise."""
        return as_pairs(self.ring)

    def __repr__(self) -> str:
        return f"<Detection in {self.file} at {self.centre}>"


@dataclass(frozen=True, eq=False)
class FoundPieces:
    """The pictures, each whole piece `seen` in them, and what the user should know."""

    pictures: tuple[Picture, ...]
    seen: tuple[Detection, ...]
    notes: tuple[str, ...]


class Source(NamedTuple):
    """A file that may be a picture. One that merely lay in a folder or an archive is `optional`."""

    name: str
    read: Callable[[], Pixels]
    optional: bool = False


def find_pieces(pictures: object, *, budget: Budget | None = None) -> FoundPieces:
    """Find the pieces, without fitting them. `pictures` is as for `fit_pieces`."""
    budget = as_budget(budget)
    read: list[Picture] = []
    seen: list[Detection] = []
    skipped: list[InputError] = []
    with ExitStack() as closing:
        sources = _list_sources(pictures, closing)
        for source in budget.track("Finding pieces", sources):
            try:
                # One of a great many files is small, and not worth a thread.
                pixels = source.read() if len(sources) > 100 else wait_for(source.read, budget)
            except InputError as error:
                if not source.optional:
                    raise
                skipped.append(error)
                continue
            size = pixels.shape[1], pixels.shape[0]
            picture, detections = _describe(segment(pixels, budget), source.name, size)
            read.append(picture)
            seen += detections
            check_count(len(seen), MAX_DETECTIONS, "pieces, with their repeats,")
    if not read:
        raise InputError(f"None of the files could be read. {skipped[0]}")
    if not seen:
        raise InputError(_why_none(read))
    return FoundPieces(tuple(read), tuple(seen), tuple(_notes(read, seen, skipped)))


def read_pixels(source: object, name: str) -> Pixels:
    """The picture in a file, a file's bytes or an array."""
    if isinstance(source, str | os.PathLike | bytes):
        return read_picture(source, name).pixels
    return standard(as_array(source, name))


def name_of(source: object, otherwise: str) -> str:
    return source_name(source) if isinstance(source, str | os.PathLike) else otherwise


def _list_sources(given: object, closing: ExitStack) -> list[Source]:
    if isinstance(given, Mapping):
        named = [(str(name), each) for name, each in given.items()]
    else:
        is_one = isinstance(given, str | bytes) or hasattr(given, "__array_interface__")
        items = list(given) if isinstance(given, Iterable) and not is_one else [given]
        named = [(name_of(each, f"picture {k}"), each) for k, each in enumerate(items, start=1)]
    if not named:
        raise InputError("No picture was given. Give pictures of the pieces.")
    sources: list[Source] = []
    for name, item in named:
        if isinstance(item, str) and item == "-":
            item = sys.stdin.buffer.read()
        if isinstance(item, str | os.PathLike | bytes) and (is_folder(item) or is_archive(item)):
            members = closing.enter_context(open_members(item, name, max_files=MAX_PICTURES))
            # A file in a folder is known by its name there, unless that could be mistaken.
            prefix = f"{name}/" if len(named) > 1 else ""
            for member in members if is_folder(item) else without_shared_folders(members):
                label = prefix + member.name
                sources.append(Source(label, partial(_read_member, member, label), optional=True))
        else:
            sources.append(Source(name, partial(read_pixels, item, name)))
        check_count(len(sources), MAX_PICTURES, "files")
    if not sources:
        raise InputError(f"{named[0][0]} holds no files. Give pictures of the pieces.")
    return sources


def _read_member(member: Member, name: str) -> Pixels:
    return read_pixels(member.path or member.read(), name)


def _describe(
    found: Segmentation, name: str, size: tuple[int, int]
) -> tuple[Picture, list[Detection]]:
    """What the picture holds, in its own pixels, with the pieces in reading order."""
    step, pieces = found.step, _in_reading_order(found.pieces)
    camera = find_camera(np.array([piece[0].corners for piece in pieces]) * step, complex(*size))
    is_single = len(pieces) == 1 and not (found.others or found.clumps)
    picture = Picture(
        name,
        *size,
        None if is_single else Crop.preview(found.image, step),
        found.cut_off,
        tuple(each.ring * step for each in found.clumps),
        tuple(each.ring * step for each in found.others),
        tuple(ring * step for ring in found.built),
        camera.slant,
    )
    sampler = None if found.is_silhouette else Sampler(found.image)

    def detection(outline: Outline, crop: Crop | None) -> Detection:
        ring = (outline.ring[::2] * step).astype(np.complex64)
        sides = camera.from_above(outline.sides * step).astype(np.complex64)
        colours = _side_colours(sampler, outline)
        return Detection(picture, ring, outline.corners * step, sides, colours, crop)

    detections = []
    for outlines in pieces:
        points = np.concatenate([each.ring for each in outlines])
        crop = None if found.is_silhouette else _crop(found, points)
        best, *others = (detection(outline, crop) for outline in outlines)
        detections.append(replace(best, alternatives=tuple(others)))
    return picture, detections


def _in_reading_order(pieces: list[list[Outline]]) -> list[list[Outline]]:
    """Line by line, and from left to right."""
    lines: list[list[list[Outline]]] = []
    top = -math.inf
    for piece in sorted(pieces, key=lambda piece: piece[0].centre.imag):
        if piece[0].centre.imag - top > 0.8 * math.sqrt(piece[0].area):
            top = piece[0].centre.imag
            lines.append([])
        lines[-1].append(piece)
    return [piece for line in lines for piece in sorted(line, key=lambda p: p[0].centre.real)]


def _side_colours(sampler: Sampler | None, outline: Outline) -> Floats:
    if sampler is None:
        return np.broadcast_to(np.float32(255), (4, SIDE_COLOURS, 3))
    depths = np.maximum(INSETS * math.sqrt(outline.area), [1.5, 2, 2.5])
    points = outline.sides - outward(outline.sides) * depths[:, None, None]
    colours = sampler(points).reshape(3, len(INSETS), 4, SIDE_COLOURS, 2).mean(axis=(1, 4))
    return np.asarray(np.moveaxis(colours, 0, -1))


def _crop(found: Segmentation, points: Points) -> Crop:
    left, top = max(int(points.real.min()) - 2, 0), max(int(points.imag.min()) - 2, 0)
    part = found.image.crop((left, top, int(points.real.max()) + 3, int(points.imag.max()) + 3))
    return Crop.of(part, complex(left, top) * found.step, found.step)


def _why_none(pictures: list[Picture]) -> str:
    where = pictures[0].name if len(pictures) == 1 else f"any of the {len(pictures):,} pictures"
    start = f"No whole piece was found in {where}."
    if (others := sum(len(picture.others) for picture in pictures)) > 2:
        return f"{start} It shows {others:,} shapes without tabs or blanks. {RETAKE} {GRID_ONLY}"
    if any(picture.cut_off for picture in pictures):
        return f"{start} The border cuts the pieces off: leave some background all round them."
    return f"{start} {RETAKE} Each must be at least {2 * MIN_PIECE_PIXELS} pixels wide."


def _notes(
    pictures: list[Picture], seen: list[Detection], skipped: list[InputError]
) -> Iterator[str]:
    def named(names: Iterable[str]) -> str:
        return first_few(names, MAX_NAMED)

    for error in skipped[:MAX_NAMED]:
        yield f"Skipped a file. {error}"
    if len(skipped) > MAX_NAMED:
        yield f"Skipped {plural(len(skipped) - MAX_NAMED, 'more file')}."
    fruitful = {detection.picture for detection in seen}
    if empty := [each.name for each in pictures if each not in fruitful and not each.built]:
        yield f"No whole piece was found in {named(empty)}. {RETAKE}"
    if cut_off := sum(each.cut_off for each in pictures):
        yield f"Left out {plural(cut_off, 'shape')} that the border of a picture cuts off."
    if clumps := [_place(each, ring) for each in pictures for ring in each.clumps]:
        yield f"Left out pieces that touch, in {named(clumps)}. Part them, unless they are joined."
    if others := [_place(each, ring) for each in pictures for ring in each.others]:
        yield (
            f"Left out {plural(len(others), 'shape')} without a piece's four sides: "
            f"{named(others)}. If that is a piece, retake it on a background of another colour."
        )
    if slanted := [f"{each.name} ({each.slant:.0f}°)" for each in pictures if each.slant >= 5]:
        yield f"Corrected the camera's slant in {named(slanted)}."
    if steep := [each.name for each in pictures if each.slant > MAX_SLANT]:
        yield (
            f"Retake {named(steep)} from straight above: at such a slant, the pieces' thickness "
            "distorts their outlines."
        )


def _place(picture: Picture, ring: Points) -> str:
    centre = centroid(ring)
    return f"{picture.name} at ({centre.real:.0f}, {centre.imag:.0f})"
