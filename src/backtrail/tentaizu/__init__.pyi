from .analysis import Analysis as Analysis
from .analysis import analyze as analyze
from .board import Board as Board
from .deduction.checking import check as check
from .deduction.coaching import hint as hint
from .deduction.explanation import explain as explain
from .formats import parse as parse
from .recursive import solve as solve
