"""What the released manual shows of the interface, described by looking and by trying.

`record.json` is this description of the released commit, d0ddfe3, and is never edited. To make it,
run `python -m tests.released.interface CHECKOUT` with that checkout's `src` on PYTHONPATH.
"""

import dataclasses
import inspect
import json
import re
import shlex
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import click
import httpx
from click.testing import CliRunner

import backtrail
from backtrail import course, jigsaw, queens, tentaizu
from backtrail.cli.main import backtrail as top_command
from backtrail.web.server import create_app
from tests.web.serving import serving

RECORD = Path(__file__).with_name("record.json")

CLASSIC = ["1....3.", ".......", ".1..0..", "...2...", ".3....3", "....1..", "...1..1"]
MARKED = ["1*...3.", "x......", *CLASSIC[2:]]
MISTAKEN = ["1....3.", "*......", *CLASSIC[2:]]
IMPOSSIBLE = ["4.", ".."]
AMBIGUOUS = [".1.1."]

# The course's classes have one private name that the assignment sets, and notebooks call the rest.
PROMISED_ANYWAY = ("_is_valid", "_repr_svg_", "_repr_html_", "_repr_png_", "_repr_markdown_")

# The other classes are results, which only Backtrail makes.
MADE_BY_USERS = ("Budget", "Board", "NQueens", "Puzzle", "PuzzlePiece", "Pin", "TileGrid")

# Members that the manual never shows, though it has the same word in another sense.
NAMESAKES = r".*\.of|.*(Reassembly|reassemble\(.*)\.names|.*PieceLayout\.(across|down)"

# What these return is described too, since a type need not be exported to be used.
CALLS = (
    "backtrail.Budget()",
    "tentaizu.Board(CLASSIC)",
    "tentaizu.analyze(AMBIGUOUS)",
    "tentaizu.explain(CLASSIC)",
    "tentaizu.explain(CLASSIC).steps[0]",
    "tentaizu.explain(IMPOSSIBLE).clash",
    "tentaizu.hint(MARKED)",
    "tentaizu.check(MISTAKEN)",
    "tentaizu.count_with_odds(AMBIGUOUS)",
    "queens.NQueens(4, '2413')",
    "queens.search(5, 'hill-climbing', 1, sideways=1, restarts=1, max_steps=9)",
    "queens.search(5, 'annealing', 1, temperature=1.0, cooling=0.9, max_steps=9)",
    "queens.search(5, 'beam', 1, width=2)",
    "queens.search(5, 'genetic', 1, population=4, mutation=0.1, max_steps=9)",
    "queens.compare(4, runs=1, seed=1)",
    "jigsaw.Puzzle(2, 3, 1)",
    "jigsaw.Puzzle(2, 3, 1).pieces[0][0]",
    "jigsaw.read_folder('tiles')",
    "jigsaw.reassemble(jigsaw.read_picture('picture.png').pixels, 16)",
    "course.trace_calls(lambda: 0)",
)

COMMAND_LINES = (
    "tentaizu solve classic.txt --grade",
    "tentaizu solve ambiguous.txt",
    "tentaizu solve impossible.txt",
    "tentaizu solve bad.txt",
    "tentaizu solve classic.txt --timeout 0",
    "tentaizu explain classic.txt",
    "tentaizu explain classic.txt --search",
    "tentaizu explain ambiguous.txt",
    "tentaizu explain impossible.txt",
    "tentaizu hint marked.txt --level 3",
    "tentaizu hint mistaken.txt",
    "tentaizu check marked.txt",
    "tentaizu check mistaken.txt",
    "tentaizu count ambiguous.txt",
    "tentaizu count impossible.txt",
    "tentaizu generate --size 4 --stars 3 --seed 1",
    "queens attacks 13432 --moves",
    "queens search --state 13432 --algorithm hill-climbing --seed 1 --steps",
    "queens search 5 --algorithm backtracking --steps",
    "queens search --state 13432 --algorithm annealing --seed 1 --max-steps 3 --steps",
    "queens compare 4 --runs 1 --seed 1",
    "queens count 6",
    "queens count 6 --distinct",
    "queens place 8 --seed 1",
    "queens place 3",
    "queens place 8 --closed-form -o rows.txt",
    "queens complete 4",
    "queens complete positions.jsonl",
    "jigsaw assemble --size 2x3 --seed 1",
    "jigsaw cut picture.png --tile 16 --seed 1 -o cut.png",
    "jigsaw solve cut.png --tile 16 -o solved.png",
    "jigsaw solve tiles --grid 2x2 -o joined.png",
    "jigsaw score picture.png solved.png --tile 16",
    "jigsaw pieces pieces.png",
    "course review queens.py",
    "course trace tentaizu",
    "course worksheet --count 1 --seed 1 --grade easy -o sheets.pdf",
)

# A route with its query, and the JSON fields or the name of the file that is the body.
REQUESTS = (
    ("tentaizu/parse", {"text": "Title\n1..\n\n.9."}),
    ("tentaizu/generate", {"rows": 4, "columns": 4, "total": 3, "grade": "easy", "seed": 1}),
    ("tentaizu/solve", {"rows": CLASSIC, "total": 10, "grade": True}),
    ("tentaizu/solve", {"rows": AMBIGUOUS, "total": None}),
    ("tentaizu/solve", {"rows": IMPOSSIBLE}),
    ("tentaizu/solve", {"rows": ["9"]}),
    ("tentaizu/check", {"rows": MISTAKEN}),
    ("tentaizu/hint", {"rows": MARKED, "level": 3}),
    ("tentaizu/explain", {"rows": CLASSIC}),
    ("tentaizu/count", {"rows": AMBIGUOUS}),
    ("tentaizu/book", {"rows": 4, "columns": 4, "count": 1, "title": "A", "paper": "letter"}),
    ("queens/attacks", {"state": "13432"}),
    ("queens/attacks", {"rows": [0, 1]}),
    ("queens/attacks", {"n": 3, "seed": 1}),
    ("queens/complete", {"n": 4, "placed": [[1, 0]], "blocked": [[0, 0]]}),
    ("queens/algorithms", {}),
    ("queens/search", {"state": "13432", "algorithm": "hill-climbing", "sideways": 1, "seed": 1}),
    ("jigsaw/assemble", {"rows": 2, "columns": 3, "seed": 1}),
    ("jigsaw/sample", {}),
    ("jigsaw/open", "picture.png"),
    ("jigsaw/cut?tile=16&rotated=true&seed=1", "picture.png"),
    ("jigsaw/solve?tile=16&rotated=true", "picture.png"),
    ("jigsaw/pieces", "pieces.png"),
    ("jigsaw/guide", "pieces.png"),
    ("jigsaw/sample-pieces", {}),
    ("tentaizu/tree", {"rows": CLASSIC}),
)


def write_inputs():
    """The files that the calls, command lines and requests name, in the current folder."""
    boards = {"classic": CLASSIC, "marked": MARKED, "mistaken": MISTAKEN, "bad": ["9"]}
    for name, rows in (boards | {"impossible": IMPOSSIBLE, "ambiguous": AMBIGUOUS}).items():
        Path(f"{name}.txt").write_text("\n".join(rows))
    positions = [{"id": "none", "n": 4, "placed": [[0, 0]]}, {"n": 4, "placed": [[9, 9]]}]
    Path("positions.jsonl").write_text("\n".join(map(json.dumps, positions)))
    pixels = jigsaw.sample_picture().pixels[100:148, 100:164]
    jigsaw.write_picture(pixels, "picture.png")
    for line in (
        "jigsaw cut sample --pieces --grid 2x3 --seed 1 -o pieces.png",
        "course answer queens",
    ):
        printed = CliRunner().invoke(top_command, line.split()).stdout
    Path("queens.py").write_text(printed, "utf-8")
    Path("tiles").mkdir()
    for top, left in ((0, 0), (0, 16), (16, 0), (16, 16)):
        jigsaw.write_picture(pixels[top : top + 16, left : left + 16], f"tiles/{top}-{left}.png")


def names():
    """Each exported name, and each member of a class or of a result, with its parameters."""
    found = {}
    for module in (backtrail, tentaizu, queens, jigsaw, course):
        for name in module.__all__:
            found |= _described(f"{module.__name__}.{name}", getattr(module, name))
    for call in CALLS:
        found |= _members(call, eval(call))
    return found


def _described(name, value):
    return {name: _parameters(value)} | (_members(name, value) if inspect.isclass(value) else {})


def _members(owner, value):
    kind = value if inspect.isclass(value) else type(value)
    ours = [base for base in kind.__mro__ if base.__module__.startswith("backtrail")]
    members = {name for base in ours for name in vars(base)} | set(getattr(value, "__dict__", ()))
    members |= (
        {field.name for field in dataclasses.fields(kind)}
        if dataclasses.is_dataclass(kind)
        else set()
    )
    public = (name for name in members if name[0] != "_" or name in PROMISED_ANYWAY)
    return {f"{owner}.{name}": _parameters(getattr(kind, name, None)) for name in sorted(public)}


def _parameters(value):
    """Each parameter as Python prints it, without its type, or None if the value takes none."""
    try:
        signature = inspect.signature(value)
    except (TypeError, ValueError):  # A constant, a type's other name, or an exception.
        return None
    bare = [item.replace(annotation=item.empty) for item in signature.parameters.values()]
    return {
        "positional": [str(item) for item in bare if item.kind <= item.VAR_POSITIONAL],
        "keyword": [str(item) for item in bare if item.kind == item.KEYWORD_ONLY],
    }


def flags(command=top_command, path="backtrail"):
    """Each command, flag and choice, and whether it needs a value."""
    found = {path: "command"}
    for number, parameter in enumerate(p for p in command.params if isinstance(p, click.Argument)):
        found[f"{path} <argument {number + 1}>"] = "many" if parameter.nargs < 0 else "one"
    for option in (p for p in command.params if isinstance(p, click.Option)):
        for flag in (*option.opts, *option.secondary_opts):
            found[f"{path} {flag}"] = "switch" if option.is_flag else "takes a value"
            choices = getattr(option.type, "choices", ())
            found |= {f"{path} {flag} {choice}": "choice" for choice in choices}
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            found |= flags(command.get_command(None, name), f"{path} {name}")
    return found


def command_outputs():
    """The exit status of each command line with `--json`, and its keys with their types."""
    found = {}
    for line in COMMAND_LINES:
        result = CliRunner().invoke(top_command, [*shlex.split(line), "--json"])
        found[f"{line}: exit status"] = result.exit_code
        found |= _keys(f"{line}: ", list(map(json.loads, result.stdout.splitlines())))
    return found


def route_outputs():
    """The status and the content type of each request's answer, and its keys with their types."""
    found = {}
    with serving(create_app()) as site, httpx.Client(trust_env=False, timeout=300) as client:
        for path in ("", "api/progress?job=none"):
            found[f"GET /{path}"] = client.get(site + path).status_code
        for number, (route, body) in enumerate(REQUESTS):
            content = Path(body).read_bytes() if isinstance(body, str) else json.dumps(body)
            response = client.post(f"{site}api/{route}", content=content)
            name, kind = f"request {number + 1}, {route}: ", response.headers["content-type"]
            found[f"{name}answer"] = f"{response.status_code} {kind}"
            found |= _keys(name, response.json()) if kind == "application/json" else {}
    return found


def _keys(path, value):
    """The type at each path through a JSON value. A list's items share one path."""
    kinds = {dict: "object", list: "list", str: "string", bool: "boolean", type(None): None}
    found = {path: kinds.get(type(value), "number")}
    if isinstance(value, dict):
        parts = [_keys(f"{path}.{key}", item) for key, item in value.items()]
    else:
        parts = [_keys(f"{path}[]", item) for item in value] if isinstance(value, list) else []
    for part in parts:
        found |= {key: found.get(key) or kind for key, kind in part.items()}
    return found


PARTS = {"names": names, "flags": flags, "json": command_outputs, "routes": route_outputs}


def describe(part):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_inputs()
        return PARTS[part]()


def shown_words(checkout):
    """Every word that the manual or an example sets as code."""
    pages = [checkout / "README.md", *(checkout / "docs").glob("*.md")]
    text = "".join(page.read_text("utf-8") for page in pages if page.stem != "architecture")
    code = re.findall(r"(?s)```.*?```|`[^`]*`", text)
    code += [path.read_text("utf-8") for path in (checkout / "examples").glob("*.py")]
    notebook = json.loads((checkout / "examples" / "tour.ipynb").read_text("utf-8"))
    code += [line for cell in notebook["cells"] for line in cell["source"]]
    return {*re.findall(r"\w+", " ".join(code)), *PROMISED_ANYWAY}


def promised(part, words):
    """The exported names and the commands whole; of members and routes, what is in `words`."""
    is_shown = words.__contains__
    for name, value in describe(part).items():
        if part == "names":
            last = name.rpartition(".")[2]
            is_exported = re.fullmatch(r"backtrail(\.[a-z]+)?\.\w+", name)
            if not (is_exported or is_shown(last)) or re.fullmatch(NAMESAKES, name):
                continue
            if last[0].isupper() and last not in MADE_BY_USERS:
                value = None
            if value:
                value["keyword"] = [k for k in value["keyword"] if is_shown(k.partition("=")[0])]
        elif part == "routes" and not all(map(is_shown, re.findall(r"\.(\w+)", name))):
            continue
        yield name, value


if __name__ == "__main__":
    shown = shown_words(Path(sys.argv[1]))
    sections = (
        f' "{part}": {{\n'
        + ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in promised(part, shown))
        + "\n }"
        for part in PARTS
    )
    RECORD.write_text("{\n" + ",\n".join(sections) + "\n}\n")
