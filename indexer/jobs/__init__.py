"""The operations that a librarian starts. Each combines sources, annotation, the store and publishing."""
