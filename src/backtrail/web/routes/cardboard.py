"""The routes of a cardboard jigsaw. Its photos, or zips of them, arrive as files."""

import math
from functools import partial

from backtrail.core.budget import Budget
from backtrail.io.images import sample_picture
from backtrail.jigsaw.assembly.edges import Floats
from backtrail.jigsaw.assembly.layout import CONFIDENT
from backtrail.jigsaw.cardboard.cutting import cut_pieces
from backtrail.jigsaw.cardboard.piece import Cutout
from backtrail.jigsaw.cardboard.result import CardboardPiece, PieceLayout
from backtrail.jigsaw.cardboard.solving import fit_pieces
from backtrail.web.api import Answer, Download, Fields, Route
from backtrail.web.routes.pictures import as_png, as_text

SAMPLE_SHAPE = (5, 4)
LONGEST_SIDE = 3000
OUTLINE_POINTS = 100


def sample(fields: Fields, budget: Budget) -> Answer:
    spread = cut_pieces(sample_picture(), SAMPLE_SHAPE, seed=fields.seed(), budget=budget)
    return {"png": as_png(spread.picture, budget), "text": spread.summary}


def pieces(fields: Fields, budget: Budget) -> Answer:
    layout = _fitted(fields, budget)
    outlines = layout.outlines(LONGEST_SIDE)
    # A photo of one piece has no preview, but the piece's own cutout shows all that matters.
    cutouts = {seen.view: seen.cutout for piece in layout.pieces for seen in piece.seen}
    return {
        **layout.to_json(),
        "pieces": [_piece_json(piece, outlines.get(piece.number)) for piece in layout.pieces],
        "previews": [_cutout_json(view.preview or cutouts.get(view)) for view in layout.views],
        "png": as_png(layout.picture(LONGEST_SIDE, budget=budget), budget),
        "text": "\n".join([layout.summary, *layout.notes]),
    }


def guide(fields: Fields, budget: Budget) -> Answer:
    return Download(_fitted(fields, budget).guide(budget=budget), "application/pdf")


def _fitted(fields: Fields, budget: Budget) -> PieceLayout:
    files: dict[str, bytes] = {}
    for number, (name, data) in enumerate(fields.files(), 1):
        files[f"{name} ({number})" if name in files else name] = data  # A phone repeats its names.
    return fit_pieces(files, budget=budget)


def _piece_json(piece: CardboardPiece, outline: Floats | None) -> dict[str, object]:
    return {
        **piece.to_json(),
        "doubtful": piece.confidence < CONFIDENT,
        "outline": None if outline is None else _thinned(outline),
        "seen": [
            {"file": seen.file, "centre": seen.centre, "outline": _thinned(seen.outline)}
            for seen in piece.seen
        ],
    }


def _thinned(outline: Floats) -> object:
    return outline[:: math.ceil(len(outline) / OUTLINE_POINTS)].astype(float).round(1).tolist()


def _cutout_json(cutout: Cutout | None) -> dict[str, object] | None:
    if cutout is None:
        return None
    origin = [cutout.origin.real, cutout.origin.imag]
    return {"jpeg": as_text(cutout.jpeg), "origin": origin, "step": cutout.step}


_photo_route = partial(
    Route,
    seconds=300,
    kilobytes=256 * 1024,
    at_once=1,
    takes_upload=True,
    needs_server=True,
    advice="Try fewer or smaller photos, or “backtrail jigsaw pieces”, which has no time limit.",
)

ROUTES = (
    Route("/jigsaw/sample-pieces", sample, needs_server=True),
    _photo_route("/jigsaw/pieces", pieces),
    _photo_route("/jigsaw/guide", guide),
)
