"""Readers for JSON and JSON Lines."""
