"""How alike honest answers are, and how alike a disguised copy is to its original.

python -m benchmarks.course_similarity
"""

import ast
import builtins
import re
from importlib.resources import files
from itertools import combinations
from pathlib import Path

from backtrail import course
from backtrail.course.assignment import NAMES
from backtrail.course.classes.similarity import SHARE, fingerprints, overlap
from backtrail.course.submission import code_of
from benchmarks.harness import print_table

MODELS = {
    name: files("backtrail.answers").joinpath(f"{name}.py").read_text("utf-8")
    for name in course.EXERCISES
}
KEPT = {*dir(builtins), *(name for names in NAMES.values() for name in names)}


def right_answers() -> dict[str, str]:
    """Those that are plain Python, by name."""
    paths = sorted(Path(__file__).with_name("submissions").glob("*.py.txt"))
    return {path.name.split(".")[0]: code_of(path.stem, path.read_bytes()).text for path in paths}


def disguised(text: str) -> str:
    """With other names, neighbouring functions and assignments swapped, and comments."""
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id not in KEPT:
            node.id = f"my_{node.id[::-1]}"
        elif isinstance(node, ast.arg):
            node.arg = f"my_{node.arg[::-1]}"
        if isinstance(body := getattr(node, "body", None), list):
            for at in range(0, len(body) - 1, 2):
                if all(
                    isinstance(each, ast.Assign | ast.FunctionDef) for each in body[at : at + 2]
                ):
                    body[at], body[at + 1] = body[at + 1], body[at]
    return re.sub(r"(?m)^( *)(for|if|return) ", r"\1# My own idea.\n\1\2 ", ast.unparse(tree))


def main() -> None:
    texts = right_answers() | MODELS
    prints = {name: fingerprints([text]) for name, text in texts.items()}
    pairs = [(a, b) for a, b in combinations(texts, 2) if a.split("_")[0] == b.split("_")[0]]
    kinds = {
        "Honest": [overlap(prints[a], prints[b]) for a, b in pairs],
        "Disguised": [overlap(prints[n], fingerprints([disguised(t)])) for n, t in texts.items()],
    }
    print_table(
        ["Pairs", "Count", "Least overlap", "Most", "Flagged"],
        (
            [kind, len(each), f"{min(each):.0%}", f"{max(each):.0%}", sum(x >= SHARE for x in each)]
            for kind, each in kinds.items()
        ),
    )


if __name__ == "__main__":
    main()
