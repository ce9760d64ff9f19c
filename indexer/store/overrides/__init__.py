"""A librarian's corrections of papers, kept apart from the source records."""
