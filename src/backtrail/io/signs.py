"""The characters in which people write a board, made plain for `grids` to cut into cells."""

import re
from collections.abc import Collection, Mapping, Set

from backtrail.core.errors import InputError
from backtrail.core.words import listed, quoted
from backtrail.io import text as files

DELIMITERS = ";,|\t"
QUOTES = "\"'`[]"
PADDING = " " + QUOTES + DELIMITERS
DOTS = frozenset(".-_·•・–—−")  # What people write for a cell with nothing in it.

MAX_SYMBOL_LENGTH = 8
SAMPLE_BYTES = 2**16

Symbols = str | Mapping[str, str] | None  # "hidden=X,zero=." or {"hidden": "X", "zero": "."}

# What word processors, web pages and East Asian keyboards put in place of plain characters.
_PLAIN = {
    "[\ufeff\u200b-\u200f\u2060\ufe0e\ufe0f\u20e3]": "",
    "[\u00a0\u2000-\u200a\u202f\u3000]": " ",
    "[\u0085\u2028\u2029]": "\n",
    "[\u201c-\u201e]": '"',
    "[\u2018\u2019]": "'",
    "\u2026": "...",
    "[│┃║]": "|",
    "[─━═]": "-",
    "[\u2500-\u257f]": "+",  # The rest of a frame: its corners and joints.
}
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_NUMBER_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight")
_EMOJI = {name: str(number) for number, name in enumerate(_NUMBER_NAMES)}
_EMOJI |= {"bomb": "💣", "boom": "💥", "star": "⭐", "triangular_flag_on_post": "🚩", "crown": "👑"}
_EMOJI |= {"white_large_square": "⬜", "black_large_square": "⬛", "blue_square": "🟦"}
_MARKUP = re.compile(r"\[/?code\]|</?(?:pre|code)>|<br ?/?>|\\(?=[_*])")
_SPOILER = re.compile(r"\|\|[ `]*+[^|\s`]++[ `]*+\|\|")


def decode(data: bytes, name: str, symbols: Set[str]) -> str:
    """The text of a file of boards.

    A board has no language to tell its encoding by. But if it has signs, such as · or ★, the right
    encoding is the one in which the most lines have no others. One-byte pages agree on them.
    """

    def lines_of_signs(encoding: str) -> int:
        lines = data[:SAMPLE_BYTES].decode(encoding, "replace").splitlines()
        signs = (re.findall(r"[^\0-~]", plain(line)) for line in lines if not line.isascii())
        return sum(set(found) <= symbols for found in signs)

    encodings = (*files.UNICODE, "cp1252", *files.EAST_ASIAN)
    if not data.isascii() and lines_of_signs(best := max(encodings, key=lines_of_signs)):
        data = data.decode(best, "replace").encode("utf-8-sig")
    return files.decode(data, name)


def plain(text: str) -> str:
    """The text in plain characters, without Python's prompts or the markup of chats and forums.

    >>> plain(">>> ||:one:||||:bomb:||")
    '1💣'
    """
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n").removesuffix("\x1a")
    if not text.isascii():
        for fancy, simple in _PLAIN.items():
            text = re.sub(fancy, simple, text)
        text = re.sub("[\uff01-\uff5e]+", lambda run: run[0].translate(_FULL_WIDTH), text)
    if ">!" in text:  # Reddit's spoilers become Discord's.
        text = re.sub(r">!(\S{1,3}?)!<", r"||\1||", text)
    if ">" in text or "]" in text or "\\" in text:
        text = _MARKUP.sub("", text)
    if ">" in text or "]:" in text:
        prompt = r"(?m)^ *+(?:>++|(?:In |Out)\[[0-9]+\]:|\.\.\.:?(?= +\S)|(?<=[\])]\n)\.\.\. *$)"
        text = re.sub(prompt, lambda match: " " * len(match[0]), text)
    if ":" in text:
        text = re.sub(f":({'|'.join(_EMOJI)}):", lambda match: _EMOJI[match[1]], text)
    if "||" in text and "|" not in _SPOILER.sub("", text):
        text = re.sub(r"(?m)^.*\|\|.*", lambda line: re.sub(r"[|` ]", "", line[0]), text)
    if "]" in text:  # Each cell in its own brackets, as in [ ][Q][ ].
        text = re.sub(r"(?:\[.\] ?){3,}", lambda run: re.sub(r"\] ?\[?|\[", "|", run[0]), text)
    return text


def chosen_symbols(symbols: Symbols, names: Collection[str]) -> dict[str, str]:
    """Each cell to which the user has given a meaning, with that meaning's name.

    >>> chosen_symbols("queen=*, free=o", ["queen", "free"])
    {'*': 'queen', 'o': 'free'}
    """
    if symbols is None or isinstance(symbols, Mapping):
        pairs = list((symbols or {}).items())
    else:
        parts = [part.partition("=") for part in str(symbols).split(",")]
        if not all(equals for _, equals, _ in parts):
            example = ",".join(map("=".join, zip(names, "X.", strict=False)))
            raise InputError(f"Give the symbols as names and cells, such as `{example}`.")
        pairs = [(name.strip().lower(), text) for name, _, text in parts]
    chosen: dict[str, str] = {}
    for name, text in pairs:
        symbol = plain(str(text)).strip()
        if name not in names:
            raise InputError(f"{quoted(str(name))} names no symbol. Use {listed(names, 'or')}.")
        if len(symbol) > MAX_SYMBOL_LENGTH or set(symbol) & set(PADDING + "\n"):
            raise InputError(
                f"{quoted(symbol)} cannot be a cell. A symbol has up to {MAX_SYMBOL_LENGTH} "
                "characters, and no space, quote, bracket or delimiter."
            )
        if chosen.setdefault(symbol, name) != name:
            raise InputError(f"{quoted(symbol)} is given two meanings. Choose one.")
    return chosen
