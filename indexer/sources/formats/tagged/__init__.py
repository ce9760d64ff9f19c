"""Readers for the formats with one tagged field per line."""
