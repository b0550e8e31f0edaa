"""The pieces in all the pictures, and notes on whatever was left out."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass

from backtrail.core.budget import Budget, as_budget, wait_for
from backtrail.core.errors import InputError
from backtrail.core.words import listed, plural
from backtrail.jigsaw.cardboard.finding.sightings import find_sightings
from backtrail.jigsaw.cardboard.finding.slant import STEEP
from backtrail.jigsaw.cardboard.limits import MAX_SIGHTINGS, SMALLEST_PIECE, check_count
from backtrail.jigsaw.cardboard.piece import Sighting, View
from backtrail.jigsaw.cardboard.sources import list_pictures

MOST_NAMED = 4
GRID_ONLY = "Only puzzles whose pieces have four sides and lie in a grid can be solved."


@dataclass(frozen=True, eq=False)
class Survey:
    """The pictures, every sighting of a whole piece in them, and what the user should know."""

    views: tuple[View, ...]
    seen: tuple[Sighting, ...]
    notes: tuple[str, ...]


def find_pieces(pictures: object, *, budget: Budget | None = None) -> Survey:
    """Find the pieces, without fitting them. `pictures` is as for `fit_pieces`."""
    budget = as_budget(budget)
    views: list[View] = []
    seen: list[Sighting] = []
    skipped: list[InputError] = []
    with ExitStack() as closing:
        files = list_pictures(pictures, closing)
        for done, file in enumerate(files):
            budget.report("Finding pieces", done, len(files))
            try:
                # One of a great many files is small, and not worth a thread.
                pixels = file.read() if len(files) > 100 else wait_for(file.read, budget)
            except InputError as error:
                if not file.optional:
                    raise
                skipped.append(error)
                continue
            view, sightings = find_sightings(pixels, file.name, budget)
            views.append(view)
            seen += sightings
            check_count(len(seen), MAX_SIGHTINGS, "sightings of pieces")
    if not views:
        raise InputError(f"None of the files could be read. {skipped[0]}")
    if not seen:
        raise InputError(_why_none(views))
    return Survey(tuple(views), tuple(seen), tuple(_notes(views, seen, skipped)))


def _why_none(views: list[View]) -> str:
    where = views[0].name if len(views) == 1 else f"any of the {len(views):,} pictures"
    if sum(len(view.oddities) for view in views) > 2:
        return f"No shape in {where} is a piece with four sides, tabs and blanks. {GRID_ONLY}"
    return (
        f"No whole piece was found in {where}. Lay the pieces apart on a plain background of "
        f"another colour, each at least {2 * SMALLEST_PIECE} pixels wide."
    )


def _notes(views: list[View], seen: list[Sighting], skipped: list[InputError]) -> Iterable[str]:
    for error in skipped[:MOST_NAMED]:
        yield f"Skipped a file. {error}"
    if len(skipped) > MOST_NAMED:
        yield f"Skipped {plural(len(skipped) - MOST_NAMED, 'more file')}."
    fruitful = {sighting.view for sighting in seen}
    if empty := [view.name for view in views if view not in fruitful]:
        yield f"No whole piece was found in {_some(empty)}."
    if cut_off := sum(view.cut_off for view in views):
        yield f"Left out {plural(cut_off, 'shape')} that the border of a picture cuts off."
    if clumps := [_place(view, place) for view in views for place in view.clumps]:
        yield f"Left out pieces that touch, in {_some(clumps)}. Move them apart, and retake it."
    if odd := [_place(view, place) for view in views for place in view.oddities]:
        shapes = plural(len(odd), "shape")
        yield f"Left out {shapes} without a piece's four sides: {_some(odd)}."
    if slanted := [f"{view.name} ({view.slant:.0f}°)" for view in views if view.slant >= 5]:
        yield f"Corrected the camera's slant in {_some(slanted)}."
    if steep := [view.name for view in views if view.slant > STEEP]:
        yield (
            f"Retake {_some(steep)} from straight above: at such a slant, the pieces' thickness "
            "distorts their outlines."
        )


def _place(view: View, place: complex) -> str:
    return f"{view.name} at ({place.real:.0f}, {place.imag:.0f})"


def _some(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return listed([*names[:MOST_NAMED], f"{more:,} more"] if more > 1 else names)
