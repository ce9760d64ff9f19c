"""Readers and harvesters, which convert files and remote services to records."""
