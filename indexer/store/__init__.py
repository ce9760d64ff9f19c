"""The store: a collection's records, import history, ontologies, decisions and cached parses in SQLite."""
