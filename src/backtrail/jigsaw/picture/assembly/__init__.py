"""Put tiles back together from their pixels."""

from backtrail.jigsaw.picture.assembly.layout import Layout
from backtrail.jigsaw.picture.assembly.solver import assemble

__all__ = ["Layout", "assemble"]
