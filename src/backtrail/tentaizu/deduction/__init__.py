"""Tentaizu solved as a person would: one deduction at a time, always the easiest.

open cell   a cell that is not yet known to be a star or empty
need        the stars that a hint still lacks; `left` is the same for the whole board
fact        a cell, and whether it holds a star
bound       some facts, of which all hold but for so many exceptions, its slack

Start with `deducer`, which applies the rules and grades a board. They build no sentences:

position   rules 1 and 2: one hint, and two that overlap
totals     rule 3: hints that account for the total
chains     rule 4: suppose, and soon reach a contradiction
cases      rule 5: a minimal set of hints, case by case, from the `prover`

`explanation` turns their arguments into `steps`, with `wording`, and `replay` does the same for
the region search. Users also call `advice` and `clash`.

A new rule takes a row in `steps.Rule`, and a call at its place in `Deducer.easiest`. If it gives a
`Bound`, add its `BoundKind` and `RULES` entry, and its cases in `wording.reason` and
`wording.contradiction`. Any other `Argument` takes a case in `explanation.narrate`. A rule below
the expert grade must also be applied in `deducer.finish_by_total`, which `grade` and the generator
use, since it is quicker.
"""
