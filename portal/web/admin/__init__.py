"""The /admin pages, with which a librarian runs collections without a shell."""
