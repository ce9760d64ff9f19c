"""A librarian's curation of the ontologies: coverage checks, term suggestions and decisions on terms."""
