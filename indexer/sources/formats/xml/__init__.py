"""Readers for XML formats."""
