"""Find near copies of a model answer, or of a classmate's. It never changes a mark.

Code is cut down to what its author chose: no comments, imports, annotations or test code, and
nothing that the exercise dictates. copydetect makes all names and strings alike, and hashes each
run of `RUN` characters (Schleimer, Wilkerson and Aiken, "Winnowing", SIGMOD 2003). Answers are
short, so every hash is kept as a fingerprint.
"""

import ast
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from importlib.resources import files
from importlib.util import find_spec, module_from_spec
from itertools import groupby
from types import ModuleType

RUN = 14
SHARE = 0.75  # Of the shorter answer's fingerprints. Honest pairs are measured in the benchmarks.
MIN_FINGERPRINTS = 120  # Fewer than this tell nothing.
MAX_CHARACTERS = 100_000
MODEL_ANSWER = "model answer"
MOVABLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.FunctionDef)

# What the exercises leave no choice about.
SKELETON = """
class PuzzlePiece:
    def __init__(self, secret_id):
        self.connected_pieces = []
        self.secret_id = secret_id
    def connect_to(self, other):
        self.connected_pieces.append(other)
        other.connected_pieces.append(self)
    def __str__(self):
        return str(self.secret_id)

class NQueens:
    def __init__(self, N):
        self.N = N
        self.state = self.set_state()
    def __init__(self, N):
        self.N = N
        self.set_state()
"""


def fingerprints(texts: Sequence[str]) -> frozenset[int]:
    """Those of one student's modules."""
    return frozenset().union(*map(_hashes, texts)) - _skeleton()


@cache
def of_model_answer(exercise: str) -> frozenset[int]:
    return fingerprints([files("backtrail.answers").joinpath(f"{exercise}.py").read_text("utf-8")])


def overlap(first: frozenset[int], second: frozenset[int]) -> float:
    """The share of the shorter that is in the longer, so that padding hides no copy."""
    shorter = min(len(first), len(second))
    return len(first & second) / shorter if shorter >= MIN_FINGERPRINTS else 0


def are_similar(first: frozenset[int], second: frozenset[int]) -> bool:
    return overlap(first, second) >= SHARE


@cache
def _skeleton() -> set[int]:
    return _hashes(SKELETON)


@cache
def _copydetect() -> ModuleType:
    """Its tokenizer and hashes, by another name. Its own `__init__` would load pyplot."""
    spec = find_spec("copydetect")
    assert spec
    sys.modules["_copydetect"] = module_from_spec(spec)
    return import_module("_copydetect.utils")


def _hashes(text: str) -> set[int]:
    hashes: set[int] = set()
    for part in _functions(text[:MAX_CHARACTERS]):
        tokens, _ = _copydetect().filter_code(part, "", language="python")
        hashes.update(_copydetect().hashed_kgrams(tokens, RUN).tolist())
    return hashes


def _functions(text: str) -> list[str]:
    """Each function on its own, so that their order is nothing. Broken code is taken whole."""
    text = re.sub(r"(?m)^(\w+ *= *)?[%!](?!=).*", "", text)  # A notebook's magics.
    warnings.filterwarnings("ignore", module="<student>")  # Her style is not the matter here.
    try:
        tree = ast.parse(text, "<student>")
        return [ast.unparse(_Bare().visit(node)) for node in _outermost(tree)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return [text]


def _outermost(parent: ast.AST) -> Iterator[ast.FunctionDef]:
    for node in ast.iter_child_nodes(parent):
        yield from [node] if isinstance(node, ast.FunctionDef) else _outermost(node)


class _Bare(ast.NodeTransformer):
    """Takes out what a copier can change without understanding the code."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        """Each run of simple statements is sorted, since many can be swapped."""
        super().generic_visit(node)
        for _, block in ast.iter_fields(node):
            if isinstance(block, list) and block and isinstance(block[0], ast.stmt):
                runs = groupby(block, lambda each: isinstance(each, MOVABLE) or id(each))
                block[:] = [each for _, run in runs for each in sorted(run, key=ast.unparse)]
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.Attribute:
        return ast.Attribute(self.visit(node.value), "name")

    def visit_Name(self, node: ast.Name) -> ast.Name:
        return ast.Name("name")  # copydetect would keep `self`, and any name of a built-in.

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg("name")

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.name, node.returns = "name", None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return node.value and self.visit(ast.Assign([node.target], node.value, lineno=0))

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.Constant:
        return ast.Constant("text")

    def visit_Constant(self, node: ast.Constant) -> ast.Constant:
        return ast.Constant("text") if isinstance(node.value, str) else node

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Import(self, node: ast.AST) -> None:
        return None

    visit_ImportFrom = visit_Import
