"""Loading ontologies, merging them into one hierarchy, and finding their concepts in text."""

from ontology.loader import load_vocabulary
from ontology.normalization.keys import normalize_term

__all__ = ["load_vocabulary", "normalize_term"]
