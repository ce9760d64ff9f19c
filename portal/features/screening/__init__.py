"""Screening projects: the evidence finder's candidates, read in order and decided on by one or more people.

`decisions` is the log, and the only source of truth. `ledger` derives each paper's outcome from it, and
`queue` stores the candidates in the order of the latest ranking. `project` opens the three together.
"""
