"""Finding an ontology's concepts in text."""
