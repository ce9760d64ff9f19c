"""Extraction of subject-predicate-object triples from dependency trees."""
