"""Explains why the evidence finder retrieved a paper: its matching terms, sentence and relation."""
