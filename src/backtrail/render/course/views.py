"""How the classroom's results are shown."""

from backtrail.render.course import worksheets  # noqa: F401 (it registers its views)
