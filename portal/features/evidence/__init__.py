"""The evidence finder: retrieves the papers that could update a guideline statement.

After Shafahi, Hu, Afsarmanesh, Huang, ten Teije and van Harmelen. `finder.EvidenceFinder` is the entry point.
It analyzes a request into terms and claims (`statement`), ranks papers with one of the published methods or
their fusion (`ranking`), and explains why each paper was retrieved (`explanation`). It does not appraise
whether a paper supports the statement.
"""
