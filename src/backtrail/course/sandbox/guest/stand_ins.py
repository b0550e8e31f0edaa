"""What her `import` gets in place of the libraries that only draw, or that the guest lacks.

A review needs one thing of a drawing: the texts of its table. So one small object stands for all of
Matplotlib, takes whatever is done to it, and keeps those texts.
"""

import dis
import itertools
import sys
from collections.abc import Iterator, Sized
from typing import Any

DRAWING_LIBRARIES = ("matplotlib", "mpl_toolkits", "pylab", "seaborn", "IPython")

_TABLE_SETTINGS = {
    *("cellColours", "cellLoc", "colWidths", "rowLabels", "rowColours", "rowLoc", "colLabels"),
    *("colColours", "colLoc", "loc", "bbox", "edges", "fontsize", "zorder", "alpha", "label"),
    *("visible", "clip_on", "transform", "gid", "in_layout", "animated", "rasterized", "picker"),
}


class Anything:
    """Each attribute, call, item and sum of it is itself again. As a number it is 0."""

    def _itself(self, *arguments: object, **settings: object) -> Any:
        return DRAWING

    __call__ = __getitem__ = __enter__ = __neg__ = __abs__ = __pow__ = _itself
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = _itself
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = _itself

    def _no(self, *arguments: object) -> bool:
        return False

    __bool__ = __lt__ = __le__ = __gt__ = __ge__ = __contains__ = __setitem__ = __exit__ = _no

    def _zero(self, *arguments: object) -> int:
        return 0

    __int__ = __index__ = __round__ = _zero

    def __float__(self) -> float:
        return 0.0

    def __format__(self, layout: str) -> str:
        return "0"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return DRAWING

    def __iter__(self) -> Iterator[Any]:
        """As many items as the caller unpacks, so that `fig, (left, right) = subplots()` works."""
        frame = sys._getframe(1)
        operation, count = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2]
        return itertools.repeat(DRAWING, count if dis.opname[operation] == "UNPACK_SEQUENCE" else 4)

    def __mro_entries__(self, bases: object) -> tuple[()]:
        return ()


class Text(Anything):
    """A label, or a cell of a table."""

    def __init__(self, text: object = "") -> None:
        self.set_text(text)

    def set_text(self, text: object) -> None:
        self.text = "" if text is None else str(text)

    def set_text_props(self, **settings: object) -> None:
        self.set_text(settings.get("text", self.text))

    set = set_text_props

    def get_text(self) -> str:
        return self.text


class Cell(Anything):
    def __init__(self, text: object = "") -> None:
        self._text = Text(text)
        self.set_text_props = self._text.set_text_props

    def get_text(self) -> Text:
        return self._text


class CellTable(Anything):
    def __init__(self, *arguments: object, **settings: object) -> None:
        self._cells: dict[tuple[int, int], Cell] = {}

    def add_cell(self, row: int, col: int, *arguments: object, **settings: object) -> Cell:
        self._cells[row, col] = Cell(settings.get("text"))
        return self._cells[row, col]

    def get_celld(self) -> dict[tuple[int, int], Cell]:
        return self._cells

    def get_children(self) -> list[Cell]:
        return list(self._cells.values())

    def __getitem__(self, place: tuple[int, int]) -> Cell:  # type: ignore[override]
        return self._cells[place]


class Drawing(Anything):
    """The modules, figures and axes, all in one. It keeps the last table, and the labels."""

    __all__ = ("figure", "subplots", "gca", "axis", "table", "title", "show", "savefig", "display")
    Table = CellTable

    def __init__(self) -> None:
        self.kept_table = CellTable()
        self.kept_labels: dict[tuple[float, float], Text] = {}

    def __setattr__(self, name: str, value: object) -> None:
        if name.startswith("kept_"):
            super().__setattr__(name, value)

    def add_table(self, table: CellTable) -> CellTable:
        self.kept_table = table
        return table

    @property
    def table(self) -> "TableMaker":
        return TableMaker()

    def text(
        self, x: Any = 0, y: Any = 0, s: object = "", *more: object, **settings: object
    ) -> Text:
        label = Text(s)
        if not isinstance(x, Anything) and not isinstance(y, Anything):
            self.kept_labels[float(y), float(x)] = label
        return label

    def annotate(self, text: object, xy: Any, *more: object, **settings: object) -> Text:
        return self.text(xy[0], xy[1], text)

    def heatmap(self, data: Any, annot: Any = None, **settings: object) -> "Drawing":
        shown = data if annot is True else () if annot is None or annot is False else annot
        for y, row in enumerate(getattr(shown, "values", shown)):
            for x, number in enumerate(row):
                self.text(x, y, number)
        return self


class TableMaker(Anything):
    """Both `Axes.table` and the module `matplotlib.table`. It refuses what Matplotlib would."""

    Table = CellTable

    @property
    def table(self) -> "TableMaker":
        return self

    def __call__(self, *arguments: Any, **settings: Any) -> Any:
        first = next((each for each in arguments if each is not DRAWING), None)
        texts = settings.pop("cellText", first)
        colours: Any = settings.get("cellColours")
        if unknown := sorted(settings.keys() - _TABLE_SETTINGS):
            raise AttributeError(f"Table.set() got an unexpected keyword argument {unknown[0]!r}")
        if texts is None and colours is None:
            raise ValueError('At least one argument from "cellColours" or "cellText" must be given')
        if hasattr(texts, "columns"):  # A data frame.
            settings |= {"colLabels": texts.columns, "rowLabels": texts.index}
            texts = texts.values
        rows = [[""] * len(row) for row in colours] if texts is None else texts
        if any(len(row) != len(rows[0]) for row in rows):
            raise ValueError(f"Each row in 'cellText' must have {len(rows[0])} columns")
        sizes = {"rowLabels": len(rows), "cellColours": len(rows)}
        for name, size in (sizes | {"colLabels": len(rows[0]), "colWidths": len(rows[0])}).items():
            length = len(given) if isinstance(given := settings.get(name), Sized) else size
            if length < size or (length > size and name in sizes):
                raise ValueError(f"{name!r} must be of length {size}")
        table, top = CellTable(), 0
        if (headings := settings.get("colLabels")) is not None:
            top = 1
            for column, text in enumerate(headings):
                table.add_cell(0, column, text=text)
        for row, line in enumerate(rows, top):
            for column, text in enumerate(line):
                table.add_cell(row, column, text=text)
        if (headings := settings.get("rowLabels")) is not None:
            for row, text in enumerate(headings, top):
                table.add_cell(row, -1, text=text)
        return DRAWING.add_table(table)


DRAWING = Drawing()


class Missing:
    """A little of a library that is not there. Any other use of it says that it is missing."""

    library = ""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def _refuse(self, *arguments: object, **settings: object) -> Any:
        raise ModuleNotFoundError(f"No module named {self.library!r}", name=self.library)

    __call__ = __getitem__ = __setitem__ = __iter__ = __len__ = _refuse


class SimpleAI(Missing):
    """Enough of SimpleAI to define a class with."""

    library, __all__ = "simpleai", ("SearchProblem",)

    class SearchProblem:
        def __init__(self, initial_state: object = None) -> None:
            self.initial_state = initial_state


class Frame(Missing):
    """Enough of a data frame to fill in its cells, and to hand them to a table."""

    library = "pandas"

    def __init__(self, data: Any = None, index: Any = None, columns: Any = None, **_: Any) -> None:
        if isinstance(data, int | float | str | None) and index is not None and columns is not None:
            data = [[data] * len(columns) for _ in index]
        if not isinstance(data, list) and not hasattr(data, "tolist"):
            self._refuse()
        self.values = data
        self.index = range(len(data)) if index is None else index
        self.columns = range(len(data[0])) if columns is None else columns
        self.loc = self.at = FrameCells(data, self.index, self.columns)
        self.iloc = self.iat = FrameCells(data, range(len(data)), range(len(data[0])))

    def to_numpy(self) -> Any:
        return self.values


class FrameCells(Missing):
    library = "pandas"

    def __init__(self, rows: Any, index: Any, columns: Any) -> None:
        self._rows, self._labels = rows, (list(index), list(columns))

    def __setitem__(self, labels: Any, value: object) -> None:  # type: ignore[override]
        try:
            row, column = (each.index(x) for each, x in zip(self._labels, labels, strict=True))
        except (TypeError, ValueError):
            self._refuse()
        self._rows[row][column] = value


class Pandas(Missing):
    library, table, DataFrame = "pandas", TableMaker(), Frame


WHERE_MISSING = {"simpleai": SimpleAI(), "pandas": Pandas()}
