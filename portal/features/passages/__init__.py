"""Passage search: lexical and dense retrieval, with query expansion from a concept graph and feedback."""
