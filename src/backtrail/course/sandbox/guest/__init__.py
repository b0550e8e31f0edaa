"""The guest: it loads a student's files, makes the calls it is asked for, and tells what it saw.

It shares its process with her code, so it knows no expected answer and gives no verdict. It needs
only the standard library, and no threads or signals. It imports itself by relative names, since it
runs as the package `backtrail_guest`, where there is no Backtrail.

protocol                     what crosses between host and guest; start here
program                      loads her files, and calls into them
syntax                       reads them: IPython's magics, test code, and the counting of steps
console, stand_ins           the keyboard, the screen and the clock; Matplotlib and SimpleAI
names                        finds the exercise's names however she spelt them
tentaizu, queens, jigsaw     the operations of each exercise's review
clues                        watches a failing run for the commonest slips
tracing                      the operation of a trace, with recorder and snapshots

An *operation* is a function of one of those modules that takes the `Program` first.
"""

import json
from importlib import import_module

from .program import Program
from .protocol import Reply

_program = Program()


def handle(request: str) -> str:
    """Carry out one request. It and the reply are JSON."""
    module, name, arguments, seconds, seed = json.loads(request)
    operation = getattr(import_module(f".{module}", __name__), name)
    result, problem = _program.perform(operation, arguments, seconds, seed)
    return json.dumps(Reply(result, problem, _program.notes), separators=(",", ":"))
