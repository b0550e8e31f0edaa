import contextlib
import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

from backtrail import InputError
from backtrail.io.images import encode_png, picture_size, read_picture, write_picture
from tests.jigsaw.samples import noise, saved, waves


def png(height, width, depth, colour_type, rows=b"", extra=()):
    """A PNG made from the specification, without the code under test."""
    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    chunks = [b"IHDR" + header, *extra, b"IDAT" + zlib.compress(rows), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def deep_png(pixels, extra=()):
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in pixels)
    return png(*pixels.shape[:2], 16, [0, 4, 2, 6][pixels.shape[2] - 1], rows, extra)


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags.tobytes()


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_sixteen_bits_survive_reading_and_writing(channels):
    pixels = noise(5, 7, channels, dtype=np.uint16)
    for data in (deep_png(pixels), encode_png(pixels)):
        photo = read_picture(data)
        assert photo.pixels.dtype == np.uint16 and not photo.notes
        assert np.array_equal(photo.pixels, pixels)


def test_a_sixteen_bit_png_keeps_its_clear_colour_and_its_rotation():
    pixels = noise(2, 3, 3, dtype=np.uint16)
    extra = [b"tRNS" + pixels[0, 0].astype(">u2").tobytes(), b"eXIf" + exif(6)[6:]]
    got = read_picture(deep_png(pixels, extra)).pixels
    assert np.array_equal(got[..., :3], np.rot90(pixels, -1))
    assert got[..., 3].tolist() == [[65535, 0], [65535, 65535], [65535, 65535]]


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, -1), (8, 1)])
def test_exif_rotation_is_applied(kind, orientation, turns):
    pixels = noise(4, 6, 3)
    data = saved(pixels, kind, exif=exif(orientation), lossless=True)
    assert np.array_equal(read_picture(data).pixels, np.rot90(pixels, turns))
    assert picture_size(data) == np.rot90(pixels, turns).shape[:2]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_applied_whatever_the_other_tags_hold(orientation):
    turn = struct.pack(">HHIHH", 0x0112, 3, 1, orientation, 0)
    resolution_as_text = struct.pack(">HHI4s", 0x011A, 2, 3, b"72")
    odd = b"Exif\0\0MM\0*\0\0\0\x08\0\2" + turn + resolution_as_text + bytes(4)
    plain = Image.open(io.BytesIO(saved(waves(), "JPEG", exif=exif(orientation))))
    data = saved(waves(), "JPEG", exif=odd)
    assert np.array_equal(read_picture(data).pixels, ImageOps.exif_transpose(plain))
    assert picture_size(data) == read_picture(data).pixels.shape[:2]


@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (6, -1)])
def test_heic_is_read_the_right_way_up(orientation, turns):
    data = saved(waves(), "HEIF", quality=90, exif=exif(orientation))
    upright = np.rot90(waves(), turns)
    assert np.abs(read_picture(data).pixels - upright.astype(int)).mean() < 3
    assert picture_size(data) == upright.shape[:2]


def test_a_caller_may_set_a_lower_limit():
    with pytest.raises(InputError, match="limit of 25 megapixels"):
        read_picture(png(90_000, 90_000, 8, 0), max_pixels=25_000_000)


def test_damaged_exif_does_not_lose_the_picture():
    data = saved(waves(), "JPEG", exif=b"Exif\0\0nonsense")
    assert read_picture(data).pixels.shape == (96, 128, 3)


@pytest.mark.parametrize("kind", ["PNG", "GIF"])
def test_a_palette_becomes_colours_and_alpha(kind):
    image = Image.frombytes("P", (2, 1), b"\0\1")
    image.putpalette([10, 20, 30, 40, 50, 60])
    got = read_picture(saved(image, kind, transparency=1)).pixels
    assert got.tolist() == [[[10, 20, 30, 255], [40, 50, 60, 0]]]


@pytest.mark.parametrize(
    ("data", "pixel", "note"),
    [
        (saved(Image.new("CMYK", (2, 2), (0, 255, 255, 0)), "TIFF"), [255, 0, 0], "CMYK"),
        (saved(Image.new("F", (2, 2), 1.0), "TIFF"), [65535], "scaled"),
        (b"P6 1 1 65535\n" + b"\xff\xff\0\0\0\0", [255, 0, 0], "read at 8"),
        (
            saved(
                Image.new("L", (2, 2), 9),
                "TIFF",
                save_all=True,
                append_images=[Image.new("L", (2, 2))],
            ),
            [9],
            "first",
        ),
    ],
    ids=["cmyk", "float", "ppm", "pages"],
)
def test_what_reading_changes_is_noted(data, pixel, note):
    photo = read_picture(data)
    assert photo.pixels[0, 0].tolist() == pixel and note in photo.notes[0]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a picture"),
        (b"1....3.\n", "not a picture"),
        (saved(waves())[:900], "truncated"),
        (saved(waves(), "JPEG")[:900], "truncated"),
        (png(12_500, 12_500, 8, 0), "150 megapixels"),
        (png(90_000, 90_000, 8, 0), "150 megapixels"),
    ],
    ids=["empty", "text", "short png", "short jpeg", "large", "huge"],
)
def test_a_bad_file_gets_one_line(data, message):
    with pytest.raises(InputError, match=f"^x.png .*{message}[^\n]*$"):
        read_picture(data, "x.png")


@pytest.mark.filterwarnings("error")
def test_a_picture_at_the_limit_is_not_refused():
    assert picture_size(png(10_000, 15_000, 8, 0)) == (10_000, 15_000)


@given(st.sampled_from(["PNG", "JPEG", "GIF", "WEBP"]), st.integers(0, 200), st.binary(max_size=3))
def test_a_corrupted_file_is_read_or_refused(kind, place, junk):
    data = saved(noise(8, 8, 3), kind)
    with contextlib.suppress(InputError):
        assert read_picture(data[:place] + junk + data[place + 1 :]).pixels.ndim == 3


@pytest.mark.parametrize("name", ["a.png", "a.TIF", "a.webp"])
def test_lossless_formats_keep_pixels_alpha_and_profile(tmp_path, name):
    pixels = noise(6, 5, 4)
    pixels[0, :, 3] = 0
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert write_picture(pixels, tmp_path / name, profile) == []
    photo = read_picture(tmp_path / name)
    assert np.array_equal(photo.pixels, pixels) and photo.profile == profile
    deep = encode_png(pixels.astype(np.uint16), profile)
    assert Image.open(io.BytesIO(deep)).info["icc_profile"] == profile


def test_every_loss_in_writing_is_reported(tmp_path):
    notes = write_picture(np.zeros((8, 8, 4), np.uint16), tmp_path / "a.jpg")
    assert all(any(word in note for note in notes) for word in ("16", "alpha", "JPEG"))
    assert read_picture(tmp_path / "a.jpg").pixels.min() == 255
    with pytest.raises(InputError, match="16,383"):
        write_picture(noise(1, 20_000), tmp_path / "a.webp")
