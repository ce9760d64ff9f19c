"""Relations that follow from the semantic types of a paper's objects, and so are added after linking."""
