"""A book of puzzles to print, as a vector PDF. Start with `binding`.

binding        checks the order, puts the pages in sequence, and adds the bookmarks
entries        solves, rates and numbers the puzzles
puzzle_pages   fits puzzles or answers on pages
front_pages    the title page, the contents and the rules
techniques     a page of worked steps
"""

from backtrail.render.page import checked_title
from backtrail.render.tentaizu.book.binding import ANSWERS, DEFAULT_TITLE, Book, make_book
from backtrail.render.tentaizu.book.entries import MOST_PUZZLES

__all__ = ["ANSWERS", "DEFAULT_TITLE", "MOST_PUZZLES", "Book", "checked_title", "make_book"]
