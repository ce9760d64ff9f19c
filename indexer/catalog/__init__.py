"""A generation's catalog: its annotated papers, concepts and statistics in SQLite, derived from the store."""
