import numpy as np
import pytest

from backtrail import Budget
from backtrail.jigsaw.assembly.costs import all_dots
from backtrail.jigsaw.assembly.edges import BOTTOM, LEFT, RIGHT, TOP, clockwise
from backtrail.jigsaw.tiles import seams as module
from backtrail.jigsaw.tiles.grid import split
from backtrail.jigsaw.tiles.scrambling import scramble
from backtrail.jigsaw.tiles.seams import PixelSeams, is_smeared
from tests.jigsaw.samples import noise, photo, through_jpeg


def face(tile=(28, 28)):
    return split(photo()[100:324, 150:374], tile)


@pytest.mark.parametrize("tile", [(28, 28), (16, 56)])
def test_the_true_neighbour_is_nearly_always_the_cheapest(tile):
    seams = PixelSeams(face(tile), False, Budget())
    grid = np.arange(seams.count).reshape(224 // tile[0], -1)
    for side, tiles, neighbours in (RIGHT, grid[:, :-1], grid[:, 1:]), (TOP, grid[1:], grid[:-1]):
        table = seams.table(4 * tiles.ravel() + side, seams.mates(side))
        assert np.mean(table.argmin(axis=1) == neighbours.ravel()) > 0.95


def test_a_query_times_a_key_is_the_mahalanobis_distance():
    random = np.random.default_rng(0)
    expected = random.normal(size=(2, 3, 4))
    root = random.normal(size=(2, 3, 3))
    precision = root @ root.mT
    difference = expected[0] - expected[1] * [1, -1, 1, -1]
    distance = sum(wave @ precision[0] @ wave for wave in difference.T)
    product = module._queries(expected, precision)[0] @ module._keys(expected, range(4))[1]
    assert product == pytest.approx(distance + module.MIN_DISTANCE)


@pytest.mark.parametrize("rotated", [False, True])
def test_kept_and_fresh_costs_agree_from_both_sides(rotated, monkeypatch):
    kept = PixelSeams(face(), rotated, Budget())
    kept.comparisons()
    monkeypatch.setattr(module, "MAX_KEPT", 0)
    monkeypatch.setattr(module, "BLOCK", 10)
    fresh = PixelSeams(face(), rotated, Budget())
    for side in BOTTOM, LEFT:
        edges, mates = kept.edges(side), kept.mates(side)
        table = kept.table(edges, mates)
        assert np.allclose(fresh.table(edges, mates), table, atol=0.05)
        assert np.allclose(fresh.table(mates, edges), table.T, atol=0.05)
        assert np.allclose(fresh.costs(edges[9:], mates[: 64 - 9]), table.diagonal(-9), atol=0.05)


def test_turning_the_tiles_only_renames_their_edges():
    upright = PixelSeams(face(), True, Budget())
    turned = PixelSeams(np.rot90(face(), 1, (1, 2)), True, Budget())
    edges = upright.mates(TOP)
    renamed = upright.table(clockwise(edges), clockwise(edges))
    assert np.allclose(turned.table(edges, edges), renamed, atol=0.05)


@pytest.mark.parametrize("tile", [27, 28, 32])
@pytest.mark.parametrize("quality", [None, 75, 90])
def test_compression_after_scrambling_is_noticed(tile, quality):
    puzzle = scramble(photo(), tile, seed=0).picture
    tiles = split(through_jpeg(puzzle, quality) if quality else puzzle, (tile, tile))
    assert is_smeared(tiles) == (quality is not None)


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (203, 90), (3, 9000)])
def test_stacked_products_are_the_plain_product(rows, columns):
    left, right = noise(rows, 40).astype(float), noise(columns, 40).astype(float)
    assert np.array_equal(all_dots(left, right), left @ right.T)
