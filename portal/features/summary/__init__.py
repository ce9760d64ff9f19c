"""Concept summaries: a relation graph and cited sentences."""
