"""Search results and the other features as JSON, the same for the API and the command line."""
