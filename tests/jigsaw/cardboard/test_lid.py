"""The lid and the gaps. Each key comes from the cutting, and not from the solver."""

import io
import json
import math
from dataclasses import replace

import pytest
from PIL import Image, ImageDraw

from backtrail import InputError, jigsaw
from backtrail.jigsaw.cardboard.outlines import as_pairs, centroid
from benchmarks.cardboard_cases import box_of, lid_photo, photograph
from tests.jigsaw.cardboard.boxes import PLAIN, blank, photo, printed

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("count", [1, 5])
def test_pieces_are_found_on_a_slanted_lid_with_glare(count):
    cards = [
        card for card in printed(6, 5) if card.cell in [(2, 2), (0, 2), (4, 1), (5, 3), (3, 3)]
    ]
    lid, spots = lid_photo(cards[:count], slant=25)
    result = jigsaw.fit_pieces(photo(cards[:count]), reference=lid)
    assert sum(piece.on_lid for piece in result.pieces) >= max(count - 1, 1)  # One is a mere edge.
    for piece, spot in zip(result.pieces, spots, strict=True):
        assert not piece.spot or math.dist(piece.spot, spot) < 8
        assert min(math.dist(place.centre, spot) for place in piece.places) < 40


def test_none_of_many_loose_pieces_gets_a_wrong_spot():
    cards = [card for card in printed(11, 10) if sum(card.cell) % 2]
    lid, spots = lid_photo(cards, slant=25)
    pieces = jigsaw.fit_pieces(photo(cards), reference=lid).pieces
    misses = [math.dist(p.spot, spot) for p, spot in zip(pieces, spots, strict=True) if p.spot]
    assert len(misses) > len(cards) / 2
    assert max(misses) < 20  # A quarter of a piece: still its own cell.


def test_plain_sky_gets_likely_places_in_the_sky_and_never_a_sure_one():
    picture = Image.fromarray(jigsaw.sample_picture().pixels)
    ImageDraw.Draw(picture).rectangle((0, 0, 512, 240), "#7db4f0")
    cards = [card for card in box_of(picture, 6, 5, 80, 1) if sum(card.cell) % 2]
    result = jigsaw.fit_pieces(photo(cards), reference=cards[0].print)
    assert result.doubt == "not_on_lid"
    for piece, card in zip(result.pieces, cards, strict=True):
        centre = centroid(card.ring)
        assert not piece.spot or math.dist(piece.spot, (centre.real, centre.imag)) < 8
        if card.cell[0] < 2:
            assert piece.spot is None
            assert len(piece.places) > 1
            assert all(place.centre[1] < 200 for place in piece.places)


def test_a_motif_that_is_printed_twice_gives_no_wrong_spot():
    motif = Image.fromarray(jigsaw.sample_picture().pixels).resize((230, 320))
    picture = Image.new("RGB", (480, 320))
    picture.paste(motif, (0, 0))
    picture.paste(motif, (230, 0))
    picture.paste(motif.rotate(90, expand=True).resize((170, 170)), (0, 0))
    cards = [card for card in box_of(picture, 4, 6, 80, 1) if sum(card.cell) % 2]
    lid, spots = lid_photo(cards, slant=25)
    pieces = jigsaw.fit_pieces(photo(cards), reference=lid).pieces
    misses = [math.dist(p.spot, spot) for p, spot in zip(pieces, spots, strict=True) if p.spot]
    assert 0 < len(misses) < len(cards)
    assert max(misses) < 8


def test_a_wide_sky_takes_its_spots_from_its_neighbours_in_the_lids_perspective():
    picture = Image.new("RGB", (400, 480), "#7db4f0")
    picture.paste(Image.fromarray(jigsaw.sample_picture().pixels).resize((400, 240)), (0, 240))
    cards = box_of(picture, 6, 5, 80, 1)
    lid, spots = lid_photo(cards, slant=30)
    pieces = jigsaw.fit_pieces(photo(cards), reference=lid).pieces
    assert max(math.dist(p.spot, spot) for p, spot in zip(pieces, spots, strict=True)) < 12


def test_the_lid_of_another_puzzle_gives_no_spot():
    other = jigsaw.sample_picture().pixels[:, ::-1, ::-1]
    result = jigsaw.fit_pieces(photo(printed(6, 5)[:4]), reference=other)
    assert [piece.spot for piece in result.pieces] == [None] * 4


def test_the_lid_sets_a_whole_box_upright_and_gives_every_piece_a_spot(cli, tmp_path):
    cards = printed(4, 3)
    (tmp_path / "box.bmp").write_bytes(photo(cards))
    cards[0].print.save(lid := tmp_path / "lid.png")
    arguments = "jigsaw", "pieces", tmp_path / "box.bmp", "--reference", lid
    result = json.loads(cli(*arguments, "--json", "-o", tmp_path / "out.png").stdout)
    for piece, card in zip(result["pieces"], cards, strict=True):
        assert tuple(piece["cell"]) == card.cell
        assert abs(complex(*piece["spot"]) - centroid(card.ring)) < 6
    before = lid.read_bytes()
    assert cli(*arguments, "-o", lid).exit_code == 2
    assert lid.read_bytes() == before


def test_outlines_alone_cannot_be_found_on_a_lid():
    silhouette = (
        Image.open(io.BytesIO(photo(blank(2, 2)))).convert("L").point(lambda v: 255 * (v > 170))
    )
    with pytest.raises(InputError, match="printed faces"):
        jigsaw.fit_pieces(silhouette, reference=jigsaw.sample_picture())


def test_each_gap_in_the_built_part_gets_its_piece_first():
    box, missing = printed(6, 7), [(1, 1), (2, 4), (4, 2), (5, 6)]
    built = Image.new("RGB", (680, 600), PLAIN.cloth)
    mask = Image.new("L", box[0].print.size, 255)
    for card in box:
        if card.cell in missing:
            ImageDraw.Draw(mask).polygon(as_pairs(card.ring).ravel().tolist(), 0)
    built.paste(box[0].print, (60, 60), mask)
    loose = [card for card in box if card.cell in missing]
    loose += [card._replace(cell=None) for card in printed(6, 7, seed=2)[:8]]
    table = photograph(loose, "loose", replace(PLAIN, zoom=1.5))[0]
    result = jigsaw.fit_pieces(
        {"built": built.rotate(8, 3, True, fillcolor=PLAIN.cloth), "loose": table}
    )
    assert len(result.pieces) == len(loose)
    assert sorted(gap.choices[0].number for gap in result.gaps) == [1, 2, 3, 4]
    assert "Gap 4, in built: try piece" in result.summary
    assert result.guide().startswith(b"%PDF")
