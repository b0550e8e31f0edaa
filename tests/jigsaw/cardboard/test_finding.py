import io
import math
import zipfile
from dataclasses import replace

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageDraw, ImageOps

from backtrail import InputError, jigsaw
from backtrail.jigsaw.cardboard import photos
from backtrail.jigsaw.cardboard.cutting import cut_out
from backtrail.jigsaw.cardboard.outlines import area
from benchmarks.cardboard_cases import Studio, box_of, photograph
from tests.jigsaw.cardboard.boxes import PLAIN, blank, is_perfect, photo, printed, solved
from tests.support import shared

pytestmark = pytest.mark.slow

CAMERA = replace(PLAIN, shadow=0.5, vignette=0.4, grain=3, litter=True, jpeg=True)


def opened(data):
    return Image.open(io.BytesIO(data))


def saved(image, kind="PNG", **settings):
    file = io.BytesIO()
    image.save(file, kind, **settings)
    return file.getvalue()


def heic(image):
    pillow_heif.from_pillow(image).save(file := io.BytesIO(), quality=70)
    return file.getvalue()


def test_each_piece_is_found_where_it_lies_among_shadows_dust_and_a_label():
    data, key = photograph(printed(), "photo", CAMERA)
    found = jigsaw.find_pieces(data)
    misses = [math.dist(seen.centre, r["centre"]) for seen, r in zip(found.seen, key, strict=True)]
    assert max(misses) < 2


@pytest.mark.parametrize(
    "change",
    [
        lambda image: saved(image.convert("L")),
        lambda image: saved(ImageOps.invert(image.convert("L").point(lambda v: 255 * (v > 170)))),
        lambda image: saved(image.convert("CMYK"), "JPEG"),
        heic,
        lambda image: np.asarray(image).astype(np.uint16) * 257,
        lambda image: np.dstack([image, (np.asarray(image)[..., 0] > 130) * np.uint8(255)]),
    ],
    ids=["grey", "black on white", "CMYK", "HEIC", "16 bits", "alpha"],
)
def test_any_kind_of_picture_gives_the_same_pieces(change):
    data, key = photograph(blank(2, 2), "photo", PLAIN)
    found = jigsaw.find_pieces(change(opened(data))).seen
    np.testing.assert_allclose([s.centre for s in found], [r["centre"] for r in key], atol=1.5)


@pytest.mark.parametrize("angle", [0, 30])
def test_a_piece_may_be_cropped_tightly(angle):
    for card in blank(2, 2):
        mask = cut_out(card.print, card.ring, angle, 160)[1]
        for picture in (mask, mask.point(lambda value: 255 * (value > 127))):
            assert len(jigsaw.find_pieces(picture.crop(picture.getbbox())).seen) == 1


def test_a_piece_that_the_border_cuts_is_left_out():
    data, key = photograph(blank(), "photo", PLAIN)
    image = opened(data)
    found = jigsaw.find_pieces(image.crop((0, 0, key[3]["centre"][0] + 15, image.height)))
    assert len(found.seen) == 9
    assert "border" in found.notes[0]


def test_nothing_that_the_border_of_a_real_photo_cuts_is_a_piece():
    image = Image.open(shared("photos/twelve.jpg"))
    whole = [each.ring for each in jigsaw.find_pieces(image).seen]
    width, height = int(0.7 * image.width), int(0.8 * image.height)
    inside = sum(ring.real.max() < width and ring.imag.max() < height for ring in whole)
    assert len(jigsaw.find_pieces(image.crop((0, 0, width, height))).seen) == inside


def test_the_cloth_beside_cut_off_pieces_is_no_piece():
    data, key = photograph(blank(), "photo", replace(PLAIN, grain=1))
    x, y = key[-1]["centre"]
    image = Image.new("RGB", (300, 240), PLAIN.cloth)
    image.paste(opened(data), (-int(x), -int(y)))
    with pytest.raises(InputError, match="No whole piece"):
        jigsaw.find_pieces(image)


def test_pieces_that_touch_are_parted():
    layout, marks = solved((blank(), replace(PLAIN, touching=6)))
    assert is_perfect(marks)
    assert not layout.notes


def test_pieces_that_cannot_be_parted_are_pointed_out():
    data, key = photograph(blank(), "photo", PLAIN)
    image, (x, y), (far, _) = opened(data), key[0]["centre"], key[1]["centre"]
    ImageDraw.Draw(image).rectangle((x, y - 34, far, y + 34), "#eeeeee")
    found = jigsaw.find_pieces(image)
    assert len(found.seen) == 10
    assert "touch" in found.notes[0]
    assert abs(found.pictures[0].clumps[0].mean() - complex((x + far) / 2, y)) < 15


@pytest.mark.parametrize(("slant", "retake"), [(25, False), (48, True)])
def test_a_slant_is_corrected_and_a_steep_one_calls_for_another_photo(slant, retake):
    layout, marks = solved((blank(4, 5), replace(PLAIN, slant=slant)))
    assert layout.pictures[0].slant == pytest.approx(slant, abs=6)
    assert is_perfect(marks)
    assert any("Retake" in note for note in layout.notes) == retake


@pytest.mark.parametrize(
    "picture",
    [np.zeros((1, 1)), np.full((90, 120, 3), 200), np.random.default_rng(0).random((90, 120))],
    ids=["one pixel", "bare", "noise"],
)
def test_a_picture_without_pieces_is_refused_in_one_line(picture):
    with pytest.raises(InputError, match=r"\ANo whole piece was found in picture 1\..*\Z"):
        jigsaw.fit_pieces(picture)


@pytest.mark.parametrize("corners", [3, 4, 6, 40])
def test_other_shapes_are_refused_with_the_reason(corners):
    image = Image.new("L", (500, 130))
    for x in range(70, 500, 120):
        ImageDraw.Draw(image).regular_polygon((x, 65, 50), corners, x, fill=255)
    with pytest.raises(InputError, match="four sides and lie in a grid"):
        jigsaw.fit_pieces(image)


def test_folders_and_zip_files_are_read_in_order_and_other_files_skipped(tmp_path):
    files = {
        "10.bmp": photo(blank()[:1]),
        "more/2.bmp": photo(blank()[1:2]),
        "9.bmp": photo(blank()[2:3]),
    }
    files |= {"notes.txt": b"sky", ".DS_Store": b"\0"}
    (tmp_path / "box" / "more").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "box.zip", "w") as archive:
        for name, data in files.items():
            (tmp_path / "box" / name).write_bytes(data)
            archive.writestr(f"box/{name}", data)
    for source in (tmp_path / "box", tmp_path / "box.zip", (tmp_path / "box.zip").read_bytes()):
        found = jigsaw.find_pieces(source)
        assert [seen.file for seen in found.seen] == ["9.bmp", "10.bmp", "more/2.bmp"]
        assert ["notes.txt" in note for note in found.notes] == [True]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ([], "No picture"),
        (b"text", "not a picture"),
        ("no such file", "Cannot read"),
        (None, "array"),
    ],
)
def test_what_is_no_picture_is_refused(given, words):
    with pytest.raises(InputError, match=words):
        jigsaw.fit_pieces(given)


def test_too_many_pieces_are_refused(monkeypatch):
    monkeypatch.setattr(photos, "MAX_DETECTIONS", 3)
    with pytest.raises(InputError, match="over the limit of 3"):
        jigsaw.find_pieces(photo(blank(2, 2)))


def test_real_backs_in_a_scanners_shadows_are_the_same_nine_on_white_and_on_black():
    layout = jigsaw.fit_pieces([shared(f"cardboard/nine-on-{c}.jpg") for c in ("white", "black")])
    assert [len(piece.seen) for piece in layout.pieces] == [2] * 9
    assert layout.shape == (3, 3)


def test_the_halo_that_jpeg_leaves_on_a_smooth_cloth_costs_no_piece_its_darker_part():
    inks = np.uint8([[255, 255, 255], [70, 105, 180], [15, 15, 15], [235, 165, 140]])
    patches = Image.fromarray(np.random.default_rng(3).choice(inks, (4, 5)))
    cards = box_of(patches.resize((400, 320), Image.Resampling.NEAREST), 3, 4, 100, seed=3)
    found = jigsaw.find_pieces(photo(cards, Studio(jpeg=True)))
    areas = [area(seen.ring) for seen in found.seen]
    assert areas == pytest.approx([area(card.ring) for card in cards], rel=0.04)


def test_a_real_carpet_is_not_taken_for_pieces_that_touch():
    found = jigsaw.find_pieces(shared("photos/carpet12.jpg"))
    assert (len(found.seen), found.notes) == (12, ())
