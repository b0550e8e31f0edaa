"""Picture files, under the names that the facade gives them."""

from backtrail.io.images import Photo, read_picture, sample_picture, write_picture

__all__ = ["Photo", "read_picture", "sample_picture", "write_picture"]
