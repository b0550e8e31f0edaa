"""The course jigsaw's route. It stands apart from `pictures`, which the browser cannot import."""

from backtrail import jigsaw
from backtrail.core.budget import Budget
from backtrail.core.checks import seed_or_random
from backtrail.web.api import Answer, Fields, Route

MAX_SIDE = 30


def assemble(fields: Fields, budget: Budget) -> Answer:
    rows, columns = (fields.integer(name, 1, MAX_SIDE, default=10) for name in ("rows", "columns"))
    seed = seed_or_random(fields.seed())
    trail = jigsaw.Puzzle(rows, columns, seed).trail(budget=budget)
    return {**trail.to_json(steps=True), "seed": seed, "text": trail.summary}


ROUTES = (Route("/jigsaw/assemble", assemble),)
