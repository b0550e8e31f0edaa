"""The public name of the book."""

from backtrail.render.tentaizu.book import make_book as make_book
