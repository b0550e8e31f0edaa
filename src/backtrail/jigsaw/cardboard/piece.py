"""A piece as one picture shows it, and a picture with what else it holds."""

from dataclasses import dataclass, field

from backtrail.jigsaw.assembly.edges import Floats
from backtrail.jigsaw.cardboard.curves import Points, as_pairs, centroid

SIDE_POINTS = 64
SWATCHES = 32


@dataclass(frozen=True, eq=False)
class Cutout:
    """A part of a picture, kept as a JPEG file so that thousands of them take little memory."""

    jpeg: bytes
    origin: complex
    """Where its top left corner is in the picture."""
    step: float
    """How many of the picture's pixels make one of its own."""


@dataclass(frozen=True, eq=False)
class View:
    """One of the pictures, and what was in it besides whole pieces."""

    name: str
    width: int
    height: int
    preview: Cutout | None = field(default=None, repr=False)
    """Kept only if it shows several things."""
    cut_off: int = 0
    clumps: tuple[complex, ...] = ()
    """Where pieces touch and could not be parted."""
    oddities: tuple[complex, ...] = ()
    """Where something has the size of a piece, but not its four sides."""
    slant: float = 0.0
    """How many degrees the camera was off level, if that was corrected."""


@dataclass(frozen=True, eq=False, repr=False)
class Sighting:
    """A piece in a picture: the `file`, and its `centre` and `outline` in that file's pixels."""

    view: View
    ring: Points
    """The outline as the picture shows it."""
    corners: Points
    """Its four corners there. Side 0 starts at the first."""
    sides: Points
    """4 × SIDE_POINTS: the sides as they would look from straight above."""
    swatches: Floats
    """4 × SWATCHES × RGB: the colours just inside each side."""
    cutout: Cutout | None
    """None for a bare silhouette."""
    rivals: tuple["Sighting", ...] = ()
    """Other outlines that the piece may have, where the picture leaves a doubt."""

    @property
    def file(self) -> str:
        return self.view.name

    @property
    def centre(self) -> tuple[float, float]:
        """The centre of gravity, as x and y."""
        centre = centroid(self.ring)
        return round(centre.real, 1), round(centre.imag, 1)

    @property
    def outline(self) -> Floats:
        """Point × (x, y), clockwise."""
        return as_pairs(self.ring)

    def __repr__(self) -> str:
        return f"<Sighting in {self.file} at {self.centre}>"
