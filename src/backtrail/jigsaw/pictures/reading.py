"""Read a picture file, the right way up and at its full depth."""

import io
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import BinaryIO

import numpy as np
from numpy.typing import DTypeLike
from PIL import Image, ImageFile, UnidentifiedImageError

from backtrail.core.errors import InputError
from backtrail.io import PathLike
from backtrail.io.text import open_source, source_name
from backtrail.jigsaw.limits import check_pixel_count, too_many_pixels
from backtrail.jigsaw.pictures import depth
from backtrail.jigsaw.pictures.chunks import Chunks, read_colour_chunks
from backtrail.jigsaw.pictures.images import from_image, orientation, upright, with_clear_colour
from backtrail.jigsaw.pictures.pixels import Pixels

# Pillow would hand these to other programs, or cannot decode them at all.
NOT_PIXELS = ("EPS", "WMF", "MPEG", "BUFR", "GRIB", "HDF5")


@dataclass(frozen=True, eq=False)
class Photo:
    """A file's pixels, its colour profile, and notes on whatever reading it changed.

    NumPy, and so every function here that takes a picture, sees it as its pixels.
    """

    pixels: Pixels
    profile: bytes | None = None
    notes: tuple[str, ...] = ()
    chunks: Chunks = ()
    """A PNG's gamma and the like."""

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Pixels:
        return np.array(self.pixels, dtype, copy=copy)

    def _repr_png_(self) -> bytes:
        from backtrail.jigsaw.pictures.writing import preview_png

        return preview_png(self.pixels)


def read_picture(source: PathLike | bytes, name: str | None = None) -> Photo:
    """Read a file, standard input for `-`, or a file's bytes. Messages call it `name`."""
    with _opened(source, name) as (stream, label):
        return _decode(stream, label)


def sample_picture() -> Photo:
    """The photo of Grace Hopper that Matplotlib ships, to try things on."""
    from matplotlib.cbook import get_sample_data

    return read_picture(str(get_sample_data("grace_hopper.jpg", asfileobj=False)))


def picture_size(source: PathLike | bytes, name: str | None = None) -> tuple[int, int]:
    """A file's height and width the right way up, from its header alone."""
    with _opened(source, name) as (stream, label), _plain_errors(label):
        image = _open(stream, label)
        if image.format == "PNG" and "exif" not in image.info:
            return image.height, image.width  # To look further, Pillow would decode it all.
        # A TIFF reports its upright size already.
        sideways = image.format != "TIFF" and orientation(image) in (5, 6, 7, 8)
        return image.size if sideways else (image.height, image.width)


@contextmanager
def _opened(source: PathLike | bytes, name: str | None) -> Iterator[tuple[BinaryIO, str]]:
    """A stream that can be read twice, and what to call it."""
    if isinstance(source, bytes | bytearray):
        yield io.BytesIO(source), name or "The file"
    elif isinstance(source, str | os.PathLike):
        with open_source(source) as stream:
            seekable = stream if stream.seekable() else io.BytesIO(stream.read())
            yield seekable, name or source_name(source)
    else:
        raise InputError(f"Give a file's name or its bytes, not {type(source).__name__}.")


def _decode(stream: BinaryIO, name: str) -> Photo:
    with _plain_errors(name):
        header = stream.read(depth.HEADER_BYTES)
        image = _open(stream, name)
        # A phone's JPEG may hold previews and depth maps, which are no frames.
        animated = getattr(image, "is_animated", False) and image.format != "MPO"
        notes = [f"{name} holds several pictures. The first was read."] if animated else []
        deep = depth.is_deep(image, header)
        if deep and depth.is_misread(image):
            raise InputError(
                f"{name} keeps 16-bit channels in separate planes, which cannot be read. "
                "Save it interleaved, or as PNG."
            )
        if deep and depth.is_recoverable(image):
            pixels = depth.both_bytes(lambda: _open(stream, name), upright)
            photo = Photo(with_clear_colour(pixels, image), image.info.get("icc_profile") or None)
        else:
            photo = Photo(*from_image(image, name))
        chunks = read_colour_chunks(stream) if image.format == "PNG" else ()
    if deep and photo.pixels.dtype == np.uint8:
        notes.append(f"{name} has over 8 bits a channel, and was read at 8. PNG keeps 16.")
    return replace(photo, notes=(*photo.notes, *notes), chunks=chunks)


@contextmanager
def _plain_errors(name: str) -> Iterator[None]:
    """Turn whatever a decoder raises into one line, and drop its warnings about metadata."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="PIL")
            yield
    except (InputError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise too_many_pixels(name) from None
    except UnidentifiedImageError:
        raise _no_picture(name) from None
    except Exception as error:  # Decoders raise OSError, SyntaxError, ValueError and more.
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise InputError(
            f"{name} is truncated or damaged ({cause}). Copy or save it again."
        ) from None


def _no_picture(name: str) -> InputError:
    return InputError(
        f"{name} is not a picture that can be read. Give a PNG, JPEG, TIFF, WebP, GIF or BMP file."
    )


def _open(stream: BinaryIO, name: str) -> ImageFile.ImageFile:
    image = Image.open(stream)
    if image.format in NOT_PIXELS:
        raise _no_picture(name)
    check_pixel_count(image.width * image.height, name)
    return image
