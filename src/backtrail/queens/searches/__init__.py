"""The searches of Russell and Norvig's *Artificial Intelligence*, to run, watch and compare.

pairs      the number of pairs of queens that attack each other; a solution has none
cost       what a search lowers: the pairs, or a user's heuristic
move       one queen goes to another row of her column
sideways   said of a move that leaves the cost as it was
event      what an algorithm yields each time it has done something to the board
step       an event as a watcher gets it: numbered, with its board, its pairs and a sentence
trail      the steps of one search

An algorithm is a generator. It changes a board and yields an event, and it ends when it has a
solution or nowhere to go. Read in this order:

counted_board   the board, which keeps its own count of pairs
steps           the kinds of event, and their sentences
local, systematic   the algorithms; `own_code` makes one of a user's function
algorithms      the table of them all, from which commands and the page take names and options
running         `search`, which counts the events, stops at the limit and judges the last board
comparison      `compare`, which runs several from the same starts
"""
