"""Picture files: read the right way up and at their full depth, and written with little loss.

Pillow does the work, but keeps only the high byte of 16-bit colour. Told that a PNG or TIFF has the
other byte order, it keeps the low byte instead, so a second decoding recovers the rest. That is
many times quicker than a decoder in pure Python. For other formats the loss can only be reported.
"""

import io
import math
import os
import re
import struct
import sys
import warnings
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import DTypeLike
from PIL import Image, UnidentifiedImageError
from PIL.ExifTags import Base as Tag
from PIL.ImageFile import ImageFile
from pillow_heif import register_heif_opener

from backtrail.core.budget import Budget, as_budget, wait_for
from backtrail.core.errors import InputError
from backtrail.io import PathLike
from backtrail.io.pixels import (
    MAX_PIXELS,
    UPRIGHT,
    Pixels,
    Size,
    TooManyPixels,
    as_array,
    check_pixel_count,
    eight_bit,
    exif_transposition,
    from_image,
    has_alpha,
    on_white,
    standard,
    to_image,
    upright,
    with_clear_colour,
)
from backtrail.io.text import open_source, source_name
from backtrail.io.writing import atomic_write, output_format

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)

# Pillow would hand these to other programs, or cannot decode them at all.
NOT_PIXELS = ("EPS", "WMF", "MPEG", "BUFR", "GRIB", "HDF5")
HEADER_BYTES = 4096
OTHER_BYTE_ORDER = {
    "16B": "16L",
    "16L": "16B",
    "16N": "16B" if sys.byteorder == "little" else "16L",
}
# What a header looks like when it declares over 8 bits.
DEEP_HEADERS = {
    "AVIF": rb"pixi\0{4}.[\x09-\x20]",
    "JPEG2000": rb"\xff\x4f\xff\x51.{38}[\x08-\x25]",
    "SGI": rb"\A.{3}\x02",
}

Chunks = tuple[tuple[bytes, bytes], ...]
"""The kind and the data of each chunk of a PNG that says what colours its numbers stand for."""
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
PNG_HEADER_END = 33
"""Where the first chunk ends, which gives the picture's size."""
COLOUR_CHUNKS = {b"gAMA": 4, b"cHRM": 32, b"sRGB": 1, b"cICP": 4, b"mDCV": 24, b"cLLI": 8}
"""With the length that each must have."""
PREVIEW_SIDE = 1200


@dataclass(frozen=True)
class Format:
    """A file format: Pillow's name for it, what it can hold, and how to save it."""

    name: str
    max_side: int = 2**31 - 1
    alpha: bool = True
    settings: dict[str, Any] = field(default_factory=dict)


# Halving the colour's resolution, as JPEG does by default, would smear colour across the seams.
JPEG = Format("JPEG", 65_500, alpha=False, settings={"quality": 95, "subsampling": 0})
TIFF = Format("TIFF", settings={"compression": "tiff_adobe_deflate"})
FORMATS = {
    "png": Format("PNG"),
    "jpg": JPEG,
    "jpeg": JPEG,
    "tif": TIFF,
    "tiff": TIFF,
    "webp": Format("WEBP", 16_383, settings={"lossless": True, "exact": True}),
    "bmp": Format("BMP", alpha=False),
}
# Several times as quick as the usual settings, for a photo that is about a tenth larger.
QUICK_PNG = Format("PNG", settings={"compress_type": zlib.Z_RLE, "compress_level": 1})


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
        return preview_png(self.pixels)


def read_picture(
    source: PathLike | bytes, name: str | None = None, *, max_pixels: int = MAX_PIXELS
) -> Photo:
    """Read a file, standard input for `-`, or a file's bytes. Messages call it `name`."""
    with _opened(source, name, max_pixels) as (image, stream, label):
        # A phone's JPEG may hold previews and depth maps, which are no frames.
        animated = getattr(image, "is_animated", False) and image.format != "MPO"
        notes = [f"{label} holds several pictures. The first was read."] if animated else []
        deep = _is_deep(image, stream)
        if deep and _in_planes(image) and image.info.get("compression") == "raw":
            raise InputError(
                f"{label} keeps 16-bit channels in separate planes, which cannot be read. "
                "Save it interleaved, or as PNG."
            )
        if deep and _has_both_bytes(image):
            pixels = with_clear_colour(_both_bytes(stream), image)
            photo = Photo(pixels, image.info.get("icc_profile") or None)
        else:
            photo = Photo(*from_image(image, label))
        if deep and photo.pixels.dtype == np.uint8:
            notes.append(f"{label} has over 8 bits a channel, and was read at 8. PNG keeps 16.")
        chunks = _colour_chunks(stream) if image.format == "PNG" else ()
    return replace(photo, notes=(*photo.notes, *notes), chunks=chunks)


def sample_picture() -> Photo:
    """The photo of Grace Hopper that Matplotlib ships, to try things on."""
    from matplotlib.cbook import get_sample_data

    return read_picture(str(get_sample_data("grace_hopper.jpg", asfileobj=False)))


def picture_size(source: PathLike | bytes | BinaryIO, name: str | None = None) -> Size:
    """A file's height and width the right way up, from its header alone."""
    with _opened(source, name, MAX_PIXELS) as (image, _, _):
        # A TIFF reports its upright size. To look further into a PNG, Pillow would decode it all.
        if image.format == "TIFF" or (image.format == "PNG" and "exif" not in image.info):
            return image.height, image.width
        sideways = exif_transposition(image) in [UPRIGHT[number] for number in (5, 6, 7, 8)]
        return image.size if sideways else (image.height, image.width)


def write_picture(
    picture: object,
    path: PathLike,
    profile: bytes | None = None,
    *,
    chunks: Chunks = (),
    budget: Budget | None = None,
) -> list[str]:
    """Save a picture in the format that the name asks for. Returns notes on what was lost.

    Of the source's metadata only the colour `profile` and a PNG's colour `chunks`, such as its
    gamma, are written, so nothing gives a puzzle away.
    """
    kind = FORMATS[output_format(path, list(FORMATS))]
    pixels = standard(as_array(picture))
    if max(pixels.shape[:2]) > kind.max_side:
        raise InputError(
            f"Cannot write {path}: {kind.name} holds {kind.max_side:,} pixels a side. Use .png."
        )
    budget = as_budget(budget)
    budget.report("Saving")
    data, losses = wait_for(lambda: _encode(pixels, kind, profile), budget)
    if kind.name == "PNG":
        data = _with_chunks(data, chunks)
    elif chunks and not profile and b"sRGB" not in dict(chunks):
        losses.append("has no note of the picture's gamma")
    with atomic_write(path) as stream:
        stream.write(data)
    return [f"{path} {loss}. A .png file keeps everything." for loss in losses]


def encode_png(picture: object, profile: bytes | None = None, chunks: Chunks = ()) -> bytes:
    """The bytes of a PNG file that holds the picture exactly: made quickly, rather than small."""
    return _with_chunks(_encode(standard(as_array(picture)), QUICK_PNG, profile)[0], chunks)


def preview_png(picture: Pixels) -> bytes:
    """A PNG small enough for a notebook."""
    image = to_image(eight_bit(standard(picture)))
    return encode_png(np.asarray(image.reduce(math.ceil(max(image.size) / PREVIEW_SIDE))))


@contextmanager
def _opened(
    source: PathLike | bytes | BinaryIO, name: str | None, max_pixels: int
) -> Iterator[tuple[ImageFile, BinaryIO, str]]:
    """The image, not yet decoded; its stream; and its name. A decoder's error becomes one line."""
    opened: AbstractContextManager[BinaryIO]
    if isinstance(source, str | os.PathLike):
        opened, name = open_source(source), name or source_name(source)
    elif isinstance(source, bytes | bytearray):
        opened = io.BytesIO(source)
    elif hasattr(source, "read"):
        opened = nullcontext(source)
    else:
        raise InputError(f"Give a file's name or its bytes, not {type(source).__name__}.")
    name = name or "The file"
    with opened as given, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="PIL")  # They concern the metadata.
        stream = given if given.seekable() else io.BytesIO(given.read())
        try:
            image = Image.open(stream)
            if image.format in NOT_PIXELS:
                raise UnidentifiedImageError
            check_pixel_count(image.width * image.height, name, max_pixels)
            yield image, stream, name
        except (InputError, MemoryError):
            raise
        except Image.DecompressionBombError:
            raise TooManyPixels.in_picture(name, max_pixels) from None
        except UnidentifiedImageError:
            raise InputError(
                f"{name} is not a picture that can be read. "
                "Give a PNG, JPEG, HEIC, TIFF, WebP, GIF or BMP file."
            ) from None
        except Exception as error:  # Decoders raise OSError, SyntaxError, ValueError and more.
            cause = str(error).partition("\n")[0] or type(error).__name__
            raise InputError(
                f"{name} is truncated or damaged ({cause}). Copy or save it again."
            ) from None


def _is_deep(image: ImageFile, stream: BinaryIO) -> bool:
    """Whether a file that is not yet decoded has more than 8 bits a channel."""
    if image.format == "TIFF":
        return bool(max(_tag(image, Tag.BitsPerSample) or [1]) > 8)
    if image.format == "PPM":
        settings = image.tile[0].args
        return isinstance(settings, tuple) and settings[-1] > 255
    if image.format in DEEP_HEADERS:
        stream.seek(0)
        return bool(re.search(DEEP_HEADERS[image.format], stream.read(HEADER_BYTES), re.DOTALL))
    return image.info.get("bit_depth", 8) > 8 or (
        image.format == "PNG" and ";16" in _raw_mode(image)
    )


def _has_both_bytes(image: ImageFile) -> bool:
    """Whether `_both_bytes` can read this deep file."""
    if image.format not in ("PNG", "TIFF") or _in_planes(image):
        return False
    channels, _, byte_order = _raw_mode(image).partition(";")
    return channels in ("RGB", "RGBX", "RGBA", "LA") and byte_order in OTHER_BYTE_ORDER


def _both_bytes(stream: BinaryIO) -> Pixels:
    def decode_as(layout: str) -> Pixels:
        image = Image.open(stream)
        image.tile = [
            part._replace(args=(layout, *part.args[1:]) if isinstance(part.args, tuple) else layout)
            for part in image.tile
        ]
        return np.asarray(upright(image))

    channels, _, byte_order = _raw_mode(Image.open(stream)).partition(";")
    if channels == "LA":  # Its four bytes pass through as if they were RGBA.
        return decode_as("RGBA").view(">u2").astype(np.uint16)
    pixels = decode_as(f"{channels};{byte_order}").astype(np.uint16)
    pixels <<= 8
    pixels |= decode_as(f"{channels};{OTHER_BYTE_ORDER[byte_order]}")
    return pixels


def _raw_mode(image: ImageFile) -> str:
    """How the file stores a pixel, in Pillow's words: `RGB;16B`, say."""
    settings = image.tile[0].args if image.tile else ""
    return str(settings[0] if isinstance(settings, tuple) else settings)


def _in_planes(image: ImageFile) -> bool:
    """Whether a TIFF stores each channel apart."""
    return _tag(image, Tag.PlanarConfiguration) == 2 and len(image.getbands()) > 1


def _tag(image: ImageFile, tag: Tag) -> Any:
    return getattr(image, "tag_v2", {}).get(tag)


def _encode(pixels: Pixels, kind: Format, profile: bytes | None) -> tuple[bytes, list[str]]:
    losses = []
    grey = pixels.shape[-1] < 3
    if profile and profile[16:20] != (b"GRAY" if grey and kind.name != "WEBP" else b"RGB "):
        profile = None  # It describes other channels than the file will have.
    if pixels.dtype == np.uint16 and kind.name == "PNG":
        return _sixteen_bit_png(pixels, profile), []
    if pixels.dtype == np.uint16 and (kind is not TIFF or pixels.shape[-1] > 1):
        losses.append("has 8 bits a channel, where the picture had 16")
        pixels = eight_bit(pixels)
    if has_alpha(pixels) and not kind.alpha:
        if pixels[..., -1].min() < 255:
            losses.append("has no alpha, so what was clear is white")
        pixels = on_white(pixels)
    if profile and kind.name == "BMP":
        losses.append("has no colour profile")
    if kind is JPEG:
        losses.append("is a JPEG, which changes the pixels a little")
    buffer = io.BytesIO()
    to_image(pixels).save(buffer, kind.name, icc_profile=profile, **kind.settings)
    return buffer.getvalue(), losses


def _sixteen_bit_png(pixels: Pixels, profile: bytes | None) -> bytes:
    """Pillow writes no 16-bit colour, and a PNG is only a few checksummed chunks."""
    height, width, channels = pixels.shape
    colour_type = {1: 0, 2: 4, 3: 2, 4: 6}[channels]
    chunks = [(b"IHDR", struct.pack(">IIBBBBB", width, height, 16, colour_type, 0, 0, 0))]
    if profile:
        chunks.append((b"iCCP", b"ICC Profile\0\0" + zlib.compress(profile)))

    # Each row is stored as its difference from the row above, which PNG calls filter 2.
    compressor = zlib.compressobj(level=4)
    above = np.zeros(2 * width * channels, np.uint8)
    for values in pixels:
        row = values.astype(">u2").ravel().view(np.uint8)
        if data := compressor.compress(b"\2" + (row - above).tobytes()):
            chunks.append((b"IDAT", data))
        above = row
    chunks += [(b"IDAT", compressor.flush()), (b"IEND", b"")]

    return PNG_SIGNATURE + _packed(tuple(chunks))


def _colour_chunks(stream: BinaryIO) -> Chunks:
    """They all stand before the pixels."""
    stream.seek(len(PNG_SIGNATURE))
    found = {}
    while len(head := stream.read(8)) == 8 and head[4:] != b"IDAT":
        length, kind = struct.unpack(">I4s", head)
        end = stream.tell() + length + 4
        if COLOUR_CHUNKS.get(kind) == length:
            found[kind] = stream.read(length)
        stream.seek(end)
    return tuple(found.items())


def _packed(chunks: Chunks) -> bytes:
    """The chunks as a file holds them, each with its length and its checksum."""
    return b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks
    )


def _with_chunks(png: bytes, chunks: Chunks) -> bytes:
    return png[:PNG_HEADER_END] + _packed(chunks) + png[PNG_HEADER_END:] if chunks else png
