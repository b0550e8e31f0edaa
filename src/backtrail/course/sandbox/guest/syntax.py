"""Read her code: turn IPython's cells into Python, tell her test code, and add what watches it.

Every line keeps the number that it has in her file.
"""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import TypeVar

from .names import plain, reachable

# What the added code calls. `Program` puts these among her builtins.
STEPS_NAME, NEXT_NAME, RENEW_NAME = "__steps__", "__next__", "__renew__"
STOP_NAME, PAUSE_NAME = "__stopped__", "__pause__"
INDEXED_NAME, COMPARED_NAME = "__indexed__", "__compared__"

DEFAULT_DEPTH, MAX_DEPTH = 1000, 100_000

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_MAGICS_THAT_RUN = ("time", "capture", "prun", "writefile", "file")
_LONG_ITERATORS = {"combinations", "permutations", "product", "count", "cycle"}

Node = TypeVar("Node", bound=ast.AST)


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
    # Her functions that lead to one, such as `main`, start it too.
    starters = entry_points | {name for name in calls if reachable([name], calls) & entry_points}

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
    uses, variables = dict[str, set[str]](), set[str]()
    for each in body:
        if isinstance(each, ast.FunctionDef | ast.ClassDef):
            uses[each.name] = names_in(each)
        elif not isinstance(each, _DEFINITIONS):
            variables |= names_set_by(each)
        for node in ast.walk(each):
            variables.update(node.names if isinstance(node, ast.Global) else ())
    return reachable(names_in(statement), uses) & variables


def recursion_limit(body: list[ast.stmt]) -> int:
    """The highest limit that she asks for anywhere, even in her test code."""
    limit = DEFAULT_DEPTH
    for node in ast.walk(ast.Module(body, [])):
        match node:
            case ast.Call(ast.Attribute(attr="setrecursionlimit") | ast.Name("setrecursionlimit")):
                asked = getattr(node.args[0] if node.args else None, "value", None)
                limit = max(limit, min(asked, MAX_DEPTH) if type(asked) is int else MAX_DEPTH)
    return limit


def count_steps(statement: ast.stmt) -> bool:
    """Add the counting of steps, and let the order to stop pass a bare `except:`.

    An `input()` whose answer is thrown away only waits for Enter, and becomes a pause. The result
    tells whether there was one.
    """
    has_pause, waiting = False, list[ast.AST]([statement])
    while waiting:
        node = waiting.pop()
        if any("jit" in ast.unparse(each) for each in getattr(node, "decorator_list", ())):
            continue  # Numba could not compile what is added.
        waiting += ast.iter_child_nodes(node)
        match node:
            case ast.Name() | ast.Load() | ast.Constant():
                pass  # Most nodes are these.
            case ast.FunctionDef(body=body):
                start = 0 if ast.get_docstring(node) is None else 1
                beside = body[min(start, len(body) - 1)]
                body.insert(start, _at(beside, ast.If(_step(), [ast.Return(None)], [])))
            case ast.Lambda():
                node.body = _at(node.body, ast.IfExp(_step(), ast.Constant(None), node.body))
            case ast.While(body=body) | ast.For(body=body) if not _is_short(node):
                body.insert(0, _at(body[0], ast.If(_step(), [ast.Pass()], [])))
            case ast.comprehension() if _called(node.iter) & _LONG_ITERATORS:
                node.ifs.insert(0, _at(node.iter, ast.UnaryOp(ast.Not(), _step())))
            case ast.Try(handlers=[first, *_]):
                handler = ast.ExceptHandler(_name(STOP_NAME), None, [ast.Raise()])
                node.handlers.insert(0, _at(first, handler))
            case ast.Expr(ast.Call(ast.Name("input") as function)):
                function.id, has_pause = PAUSE_NAME, True
    return has_pause


def _is_short(loop: ast.While | ast.For) -> bool:
    """Whether it is an innermost loop over a range or a written list, and not worth slowing."""
    match loop:
        case ast.For(iter=ast.List() | ast.Tuple() | ast.Call(ast.Name("range"))):
            return sum(isinstance(node, ast.For | ast.While) for node in ast.walk(loop)) == 1
    return False


def watch_for_clues(statement: ast.stmt) -> None:
    """Have each computed index, and each comparison with a number, looked at as it is made."""
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(sequence, index) if not isinstance(index, ast.Constant):
                if not any(isinstance(n, ast.UnaryOp | ast.Slice) for n in ast.walk(index)):
                    node.value = _at(node, _call(INDEXED_NAME, sequence))
            case ast.Compare(left, _, [other, *_]):
                items = getattr(other, "elts", [other])
                if all(type(getattr(each, "value", None)) is int for each in items):
                    numbers = ast.Tuple(list(items), ast.Load())
                    node.left = _at(node, _call(COMPARED_NAME, left, numbers))


def _step() -> ast.expr:
    """`__next__(__steps__, 1) and __renew__()`, which `Meter` explains."""
    taken = _call(NEXT_NAME, _name(STEPS_NAME), ast.Constant(1))
    return ast.BoolOp(ast.And(), [taken, _call(RENEW_NAME)])


def _at(place: ast.AST, added: Node) -> Node:
    return ast.fix_missing_locations(ast.copy_location(added, place))


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(_name(name), list(arguments), [])


def _name(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())
