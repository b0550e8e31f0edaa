"""Trees of a search or of calls, as text and as pictures. They know nothing of any puzzle.

nodes       a node, with its label and its fate; start here
tree        a whole tree with its title and key, which shows itself in each form
folding     makes a large tree small, and keeps the path that matters
layout      gives each node its place
boxes       draws nodes that have long labels; `dots` draws many with short ones
animation   a walk through the tree, as a stack that grows and shrinks
"""
