"""Tentaizu's figures. Start with `boards`, on which `views` and `book` build."""
