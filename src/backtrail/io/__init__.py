"""Users' files, in and out: `text`, `grids`, `images`, `sources` (folders and zips), `writing`."""

import os

PathLike = str | os.PathLike[str]
