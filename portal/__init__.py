"""Searching a published collection, through pages, the JSON API or the command line."""
