"""Write a picture file, and say what its format could not keep."""

import io
import math
import struct
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PIL import Image

from backtrail.core.budget import Budget, as_budget, wait_for
from backtrail.core.errors import InputError
from backtrail.io import PathLike
from backtrail.io.writing import atomic_write, output_format
from backtrail.jigsaw.pictures.chunks import SIGNATURE, Chunks, packed, with_chunks
from backtrail.jigsaw.pictures.pixels import (
    Pixels,
    as_array,
    eight_bit,
    has_alpha,
    on_white,
    standard,
)

PREVIEW_SIDE = 1200


@dataclass(frozen=True)
class Format:
    """A file format: Pillow's name for it, what it can hold, and how to save it."""

    name: str
    longest_side: int = 2**31 - 1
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
    if max(pixels.shape[:2]) > kind.longest_side:
        raise InputError(
            f"Cannot write {path}: {kind.name} holds {kind.longest_side:,} pixels a side. Use .png."
        )
    budget = as_budget(budget)
    budget.report("Saving")
    data, losses = wait_for(lambda: _encode(pixels, kind, profile), budget)
    if kind.name == "PNG":
        data = with_chunks(data, chunks)
    elif chunks and not profile and b"sRGB" not in dict(chunks):
        losses.append("has no note of the picture's gamma")
    with atomic_write(path) as stream:
        stream.write(data)
    return [f"{path} {loss}. A .png file keeps everything." for loss in losses]


def encode_png(picture: object, profile: bytes | None = None, chunks: Chunks = ()) -> bytes:
    """The bytes of a PNG file that holds the picture exactly: made quickly, rather than small."""
    return with_chunks(_encode(standard(as_array(picture)), QUICK_PNG, profile)[0], chunks)


def preview_png(picture: Pixels) -> bytes:
    """A PNG small enough for a notebook."""
    image = to_image(eight_bit(standard(picture)))
    return encode_png(np.asarray(image.reduce(math.ceil(max(image.size) / PREVIEW_SIDE))))


def to_image(pixels: Pixels) -> Image.Image:
    """A standard picture as a Pillow image. Only grey may have 16 bits."""
    return Image.fromarray(pixels[..., 0] if pixels.shape[-1] == 1 else pixels)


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

    return SIGNATURE + packed(tuple(chunks))
