from .attacks import attacking_pairs as attacking_pairs
from .counting.total import count as count
from .lab.comparison import Comparison as Comparison
from .lab.comparison import compare as compare
from .lab.result import SearchResult as SearchResult
from .lab.runner import search as search
from .lab.steps import SearchStep as SearchStep
from .problem import NQueens as NQueens
