"""The routes of a cardboard jigsaw. Its photos, or zips of them, arrive as files."""

import math
from functools import partial
from typing import Any

from backtrail import jigsaw
from backtrail.core.budget import Budget
from backtrail.io.sources import natural_order
from backtrail.web.api import Answer, Download, Fields, Route
from backtrail.web.routes.pictures import as_png, as_text

SAMPLE_SHAPE = (5, 4)
MAX_SIDE = 3000
OUTLINE_POINTS = 100


def sample(fields: Fields, budget: Budget) -> Answer:
    picture = jigsaw.sample_picture()
    spread = jigsaw.cut_pieces(picture, SAMPLE_SHAPE, seed=fields.seed(), budget=budget)
    return {"png": as_png(spread.picture, budget), "text": spread.summary}


def pieces(fields: Fields, budget: Budget) -> Answer:
    result = _fitted(fields, budget)
    outlines = result.outlines(MAX_SIDE)
    joins = {piece: neighbour and neighbour.number for piece, _, neighbour in result.steps}
    # A photo of one piece has no preview, but the piece's own crop shows all that matters.
    crops = {seen.picture: seen.crop for piece in result.pieces for seen in piece.seen}
    described = [
        {
            **piece.to_json(),
            "doubtful": piece.doubtful,
            "joins": joins.get(piece),
            "outline": _thinned(outlines[piece.number]) if piece.cell else None,
            "on_lid": [_thinned(outline) for outline in piece.outlines_on_lid],
            "seen": [
                {"file": seen.file, "centre": seen.centre, "outline": _thinned(seen.outline)}
                for seen in piece.seen
            ],
        }
        for piece in result.pieces
    ]
    return {
        **result.to_json(),
        "pieces": described,
        "gaps": [{**gap.to_json(), "outline": _thinned(gap.outline)} for gap in result.gaps],
        "previews": [_crop_json(each.preview or crops.get(each)) for each in result.pictures],
        "left_out": [[_thinned(outline) for outline in each.left_out] for each in result.pictures],
        "lid": result.lid
        and {
            "width": result.lid.width,
            "height": result.lid.height,
            **(_crop_json(result.lid.preview) or {}),
        },
        "png": as_png(result.picture(MAX_SIDE, budget=budget), budget),
        "text": "\n".join([result.summary, *result.notes]),
    }


def guide(fields: Fields, budget: Budget) -> Answer:
    return Download(_fitted(fields, budget).guide(budget=budget), "application/pdf")


def _fitted(fields: Fields, budget: Budget) -> jigsaw.PieceLayout:
    files: dict[str, bytes] = {}
    uploads = sorted(fields.files(), key=lambda upload: natural_order(upload.name))
    for number, (name, data) in enumerate(uploads, 1):
        files[f"{name} ({number})" if name in files else name] = data  # A phone repeats its names.
    lid = fields.files("reference")[0][1] if "reference" in fields.uploads else None
    size = fields.size("size") if fields.given("size") else None
    return jigsaw.fit_pieces(files, reference=lid, size=size, budget=budget)


def _thinned(outline: Any) -> object:
    return outline[:: math.ceil(len(outline) / OUTLINE_POINTS)].astype(float).round(1).tolist()


def _crop_json(crop: Any) -> dict[str, object] | None:
    if crop is None:
        return None
    origin = [crop.origin.real, crop.origin.imag]
    return {"jpeg": as_text(crop.jpeg), "origin": origin, "step": crop.step}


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
