"""Complete a position, or prove that it cannot be done.

The problem is NP-complete (Gent, Jefferson and Nightingale, 2017), and each known method has
positions that it settles at once and others that it never would. So three take turns:

- `tabu_search` fills a large board that has room to spare. It proves nothing.
- `exact_cover` tries everything, very quickly. It is the best on small, tight boards.
- A SAT solver learns from dead ends, and finds a local flaw in a large board.

Start with `portfolio`, which runs them on the open squares of a `position`.
"""
