"""Check a student's own code against the requirements of its exercise.

The checks run in the host. They choose the inputs, ask the guest what her code does with them, and
judge what comes back. They share no code with Backtrail's solvers or with the model answers.

reviewer                   reviews one submission; start here
examiner                   how a requirement is declared, and how it fails
tentaizu, queens, jigsaw   each exercise's requirements
boards                     the boards to try a Tentaizu solver on, and the rules to judge it by
slips                      the commonest mistakes, and how each is recognised
report                     what was found, as data
notebook                   `check`, which reviews what a notebook has just defined
"""
