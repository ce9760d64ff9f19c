"""A linear classifier that discards the grammatical triples that are misparsed or uninformative."""
