"""Read her code: turn IPython's cells into Python, tell her test code, and add what watches it.

Every line keeps the number that it has in her file.
"""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from .names import plain

# What the added code calls. `Program` puts these among her builtins.
STEPS_NAME, NEXT_NAME, RENEW_NAME = "__steps__", "__next__", "__renew__"
STOP_NAME, PAUSE_NAME = "__stopped__", "__pause__"
INDEXED_NAME, COMPARED_NAME = "__indexed__", "__compared__"

DEFAULT_DEPTH, MAX_DEPTH = 1000, 100_000

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_MAGICS_THAT_RUN = ("time", "capture", "prun", "writefile", "file")


def parse(text: str, name: str = "", first_line: int = 1) -> list[ast.stmt]:
    """The statements of a file or a notebook's cell.

    >>> [(each.lineno, ast.unparse(each)) for each in parse("%time x = 7", first_line=3)]
    [(3, 'x = 7')]
    """
    python = _as_python(text)
    lines = _original_lines(text, python)
    try:
        body = _parsed(python, name)
    except SyntaxError as error:
        error.lineno = lines[min(error.lineno or 1, len(lines)) - 1] + first_line
        raise
    if python != text or first_line > 1:
        for node in ast.walk(ast.Module(body, [])):
            if hasattr(node, "lineno"):
                line = lines[min(node.lineno, len(lines)) - 1] + first_line
                vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    return body


def _parsed(text: str, name: str = "") -> list[ast.stmt]:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text, name).body
        except (ValueError, RecursionError, MemoryError) as error:
            raise SyntaxError(str(error) or "the code is nested too deeply") from None


def _as_python(text: str) -> str:
    """The text as IPython would run it, but with the code that a magic times written out."""
    if re.search(r"(?m)^[ \t]*(?:[%!?]|pip3? install)|= *[%!]|\?$|\A\s*[ \t][^\s#]", text):
        try:
            _parsed(text)
        except SyntaxError:
            from backtrail_runtime.inputtransformer2 import TransformerManager

            text = re.sub(r"(?m)^(?=pip3? install)", "!", text)  # IPython's kernel allows that.
            text = str(TransformerManager().transform_cell(text))
    return re.sub(r"(?m)^([ \t]*)([\w, ]+= *)?(get_ipython\(\)\.\w*magic\(.*)", _written_out, text)


def _written_out(line: re.Match[str]) -> str:
    indent, target, call = line.groups("")
    try:
        expression = ast.parse(call, mode="eval").body
    except SyntaxError:
        return line[0]
    match expression:
        case ast.Call(args=[ast.Constant(magic), *options, ast.Constant(str(code))]):
            if magic in _MAGICS_THAT_RUN and code.strip():
                first_line = "\n" if options else ""  # That of a cell magic stays, as a blank one.
                return textwrap.indent(first_line + target + _as_python(code).rstrip("\n"), indent)
    return line[0]


def _original_lines(text: str, python: str) -> list[int]:
    """For each line of `python`, the line of `text` that it came from, counted from 0."""
    old, new = text.split("\n"), python.split("\n")
    if old == new:
        return list(range(len(old)))
    lines: list[int] = []
    for _, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        last = min(max(start, end - 1), len(old) - 1)
        lines += (min(start + offset, last) for offset in range(new_end - new_start))
    return lines


def sort_statements(
    body: list[ast.stmt], entry_points: Iterable[str]
) -> Iterator[tuple[ast.stmt, bool]]:
    """Each top-level statement, and whether it is test code: a call that starts the exercise.

    Of an `if __name__ == "__main__"` block, only the settings and definitions are kept.
    """
    entry_points = set(map(plain, entry_points))
    calls = {plain(each.name): _called(each) for each in body if isinstance(each, ast.FunctionDef)}
    starters = set(entry_points)  # And her functions, such as `main`, that lead to one.
    while more := {name for name, called in calls.items() if called & starters} - starters:
        starters |= more

    def is_test(statement: ast.stmt) -> bool:
        if isinstance(statement, _DEFINITIONS) or starters.isdisjoint(_called(statement)):
            return False
        return "solve" not in map(plain, names_set_by(statement))

    for statement in body:
        if isinstance(statement, ast.If) and "'__main__'" in ast.unparse(statement.test):
            for inner in statement.body:
                is_setting = isinstance(inner, (ast.Assign, ast.AnnAssign, *_DEFINITIONS))
                yield inner, not is_setting or is_test(inner)
        else:
            yield statement, is_test(statement)


def _called(statement: ast.AST) -> set[str]:
    functions = [node.func for node in ast.walk(statement) if isinstance(node, ast.Call)]
    return {plain(getattr(each, "id", None) or getattr(each, "attr", "")) for each in functions}


def names_set_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {statement.name}
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
    return names


def names_in(statement: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}


def variables_reached(statement: ast.stmt, body: list[ast.stmt]) -> set[str]:
    """The top-level variables that a statement may read or change, through her functions too."""
    definitions = {
        each.name: each for each in body if isinstance(each, ast.FunctionDef | ast.ClassDef)
    }
    reached, new = set(), names_in(statement)
    while new:
        reached |= new
        new = {
            n for name in new & definitions.keys() for n in names_in(definitions[name])
        } - reached
    variables = {
        n for each in body if not isinstance(each, _DEFINITIONS) for n in names_set_by(each)
    }
    for node in ast.walk(ast.Module(body, [])):
        variables.update(node.names if isinstance(node, ast.Global) else ())
    return reached & variables


def recursion_limit(body: list[ast.stmt]) -> int:
    """The highest limit that she asks for anywhere, even in her test code."""
    limit = DEFAULT_DEPTH
    for node in ast.walk(ast.Module(body, [])):
        match node:
            case ast.Call(ast.Attribute(attr="setrecursionlimit") | ast.Name("setrecursionlimit")):
                asked = getattr(node.args[0] if node.args else None, "value", None)
                limit = max(limit, min(asked, MAX_DEPTH) if type(asked) is int else MAX_DEPTH)
    return limit


class Instrumenter(ast.NodeTransformer):
    """Adds the counting of steps, and lets the order to stop pass a bare `except:`.

    An `input()` whose answer is thrown away only waits for Enter, and becomes a pause.
    """

    def __init__(self) -> None:
        self.has_pause = False

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        if any("jit" in ast.unparse(each) for each in node.decorator_list):
            return node  # Numba could not compile what is added.
        self.generic_visit(node)
        start = 0 if ast.get_docstring(node) is None else 1
        beside = node.body[min(start, len(node.body) - 1)]
        node.body.insert(start, ast.copy_location(ast.If(_step(), [ast.Return(None)], []), beside))
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        self.generic_visit(node)
        node.body = ast.copy_location(ast.IfExp(_step(), ast.Constant(None), node.body), node.body)
        return node

    def visit_While(self, node: ast.While | ast.For) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, ast.copy_location(ast.If(_step(), [ast.Pass()], []), node.body[0]))
        return node

    visit_For = visit_While

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        """Most are short, and are not worth slowing."""
        if _called(node.iter) & {"combinations", "permutations", "product", "count", "cycle"}:
            node.ifs.insert(0, ast.UnaryOp(ast.Not(), _step()))
        return self.generic_visit(node)

    def visit_Try(self, node: ast.Try) -> ast.AST:
        self.generic_visit(node)
        if node.handlers:
            handler = ast.ExceptHandler(_name(STOP_NAME), None, [ast.Raise()])
            node.handlers.insert(0, ast.copy_location(handler, node.handlers[0]))
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        match node.value:
            case ast.Call(ast.Name("input") as function):
                function.id, self.has_pause = PAUSE_NAME, True
        return self.generic_visit(node)


class ClueInstrumenter(ast.NodeTransformer):
    """Has each computed index, and each comparison with a number, looked at as it is made."""

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        is_meant = any(isinstance(n, ast.UnaryOp | ast.Slice) for n in ast.walk(node.slice))
        if not is_meant and not isinstance(node.slice, ast.Constant):
            node.value = ast.copy_location(ast.Call(_name(INDEXED_NAME), [node.value], []), node)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        other = node.comparators[0]
        items = other.elts if isinstance(other, ast.List | ast.Tuple | ast.Set) else [other]
        if all(isinstance(each, ast.Constant) and type(each.value) is int for each in items):
            numbers = ast.Tuple(list(items), ast.Load())
            node.left = ast.copy_location(
                ast.Call(_name(COMPARED_NAME), [node.left, numbers], []), node
            )
        return node


def _step() -> ast.expr:
    """`__next__(__steps__, 1) and __renew__()`, which `Meter` explains."""
    taken = ast.Call(_name(NEXT_NAME), [_name(STEPS_NAME), ast.Constant(1)], [])
    return ast.BoolOp(ast.And(), [taken, ast.Call(_name(RENEW_NAME), [], [])])


def _name(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())
