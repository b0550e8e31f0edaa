"""A Tentaizu solver with one slip. The students' page of the manual finds it."""


def fits(board: list[list[str]]) -> bool:
    """Whether every hint can still be met. A "." is undecided, and a "-" is no star."""
    for r, row in enumerate(board):
        for c, text in enumerate(row):
            if text.isdigit():
                rows = board[max(r - 1, 0) : r + 2]
                near = [cell for line in rows for cell in line[max(c - 1, 0) : c + 2]]
                if not near.count("*") <= int(text) <= near.count("*") + near.count("."):
                    return False
    return True


def place(board: list[list[str]], blanks: list, stars: list) -> list:
    if not blanks:
        return stars if len(stars) == 10 else []
    r, c = blanks[0]
    board[r][c] = "*"
    if len(stars) < 10 and fits(board):
        place(board, blanks[1:], [*stars, (r, c)])
    board[r][c] = "-"
    found = place(board, blanks[1:], stars) if fits(board) else []
    board[r][c] = "."
    return found


def solve(puzzle: list[list[str]]) -> list:
    blanks = [(r, c) for r in range(7) for c in range(7) if puzzle[r][c] == "."]
    return place(puzzle, blanks, [])
