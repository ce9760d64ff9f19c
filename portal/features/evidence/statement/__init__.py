"""Query analysis for the evidence finder: turns a guideline statement into terms and claims."""
